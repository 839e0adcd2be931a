#include "formats/text/header.hpp"

#include <algorithm>

#include "core/tokenizer.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/time_reader.hpp"

namespace graphkeel {
namespace {

bool has_end_names(const Line& line) {
  const auto names = std::span(line).first(std::min<std::size_t>(line.size(), 16));
  return std::ranges::any_of(names, [&](const std::string& source) {
    return std::ranges::any_of(
        names, [&](const std::string& target) { return name_two_ends(source, target); });
  });
}

/// The signs that a first row gives, from its first column that is not empty throughout.
class FirstRow {
 public:
  FirstRow(const Line& first, std::span<const Line> rest) : cells_(first), rest_(rest) {
    const auto lead_is_empty = [&](const Line& line) { return line[lead_].empty(); };
    while (lead_ + 1 < width() && lead_is_empty(first) &&
           std::ranges::all_of(rest, lead_is_empty)) {
      ++lead_;
    }
  }

  const std::string& id() const { return cells_[lead_]; }
  const std::string& second() const { return cells_[std::min(lead_ + 1, width() - 1)]; }

  Index column_words(const Line& mentioned) const {
    return std::ranges::count_if(cells_, [&](const std::string& cell) {
      return is_column_word(cell) || (!is_digits(cell) && is_among(cell, mentioned));
    });
  }

  /// Whether one of the first two cells is in the first two columns of another row.
  bool recurs() const {
    return std::ranges::any_of(rest_, [&](const Line& line) {
      const auto ends = std::span(line).subspan(lead_, std::min<Index>(2, width() - lead_));
      return line != cells_ &&
             std::ranges::count(ends, id()) + std::ranges::count(ends, second()) > 0;
    });
  }

  Index texts_over_numbers() const {
    Index count = 0;
    for (Index j = lead_; j < width(); ++j) {
      const bool text = !is_missing_mark(cells_[j]) && !looks_numeric(cells_[j]);
      if (text && holds_numbers(rest_, j)) ++count;
    }
    return count;
  }

  /// Whether it has the name that `--time` gives.
  bool names(const std::string& time) const {
    return !time.empty() && !is_digits(time) &&
           std::ranges::count(cells_, lower_case(time), lower_case) > 0;
  }

  bool has_text_over_dates() const {
    for (Index j = lead_; j < width(); ++j) {
      const bool words =
          !is_missing_mark(cells_[j]) && cells_[j].find_first_of("0123456789") == std::string::npos;
      if (words && holds_dates(rest_, j)) return true;
    }
    return false;
  }

  bool names_ends() const { return has_end_names(cells_); }

  bool has_date() const {
    return std::ranges::any_of(
        cells_, [](const std::string& cell) { return written_date(cell).has_value(); });
  }

  /// Whether its first two cells are plain words, and all below them have a digit or an @. Many
  /// rows show that in one column alone, as where accounts buy products that have names.
  bool has_words_over_codes() const {
    const auto is_code = [](const std::string& cell) {
      return cell.find_first_of("0123456789@") != std::string::npos;
    };
    const Index columns = std::min<Index>(2, width() - lead_);
    Index coded = 0;
    for (Index j = lead_; j < lead_ + columns; ++j) {
      const auto has_code = [&](const Line& line) {
        return is_code(line[j]) || is_missing_mark(line[j]);
      };
      if (std::ranges::all_of(rest_, has_code)) ++coded;
    }
    return rest_.size() > 1 && !is_code(id()) && !is_code(second()) &&
           coded >= (rest_.size() < 20 ? columns : 1);
  }

  /// `V1,V2` or `geneA,geneB`, above cells that do not start so.
  bool is_a_series() const {
    const std::string stem = id().substr(0, id().size() - 1);
    if (stem.empty() || second().size() != id().size() || !second().starts_with(stem)) return false;
    const std::string marks = {id().back(), second().back()};
    const auto starts_so = [&](const Line& line) {
      return line[lead_].starts_with(stem) ||
             line[std::min(lead_ + 1, width() - 1)].starts_with(stem);
    };
    const bool lettered = (marks == "ab" || marks == "xy") && stem.size() > 2;
    return (marks == "12" || marks == "01" || marks == "AB" || lettered) && !rest_.empty() &&
           4 * std::ranges::count_if(rest_, starts_so) < std::ssize(rest_);
  }

  /// pandas calls columns 0, 1, 2, ... if they have no names.
  bool is_numbered() const {
    for (Index j = 0; j < width(); ++j) {
      if (cells_[j] != std::to_string(j)) return false;
    }
    const auto has_text_id = [](const Line& line) { return !looks_numeric(line[0]); };
    return width() > 4 || (!rest_.empty() && std::ranges::all_of(rest_, has_text_id));
  }

  bool most_below(const std::function<bool(std::string_view)>& is_id) const {
    const auto known = [&](const Line& line) { return is_id(line[lead_]); };
    return 2 * std::ranges::count_if(rest_, known) > std::ssize(rest_);
  }

 private:
  Index width() const { return std::ssize(cells_); }

  const Line& cells_;
  std::span<const Line> rest_;
  Index lead_ = 0;
};

HeaderVerdict judge_link_header(const FirstRow& row, const Expected& expected) {
  if (expected.header) return {*expected.header, true};
  if (row.id().empty() || row.is_numbered() || row.names(expected.time)) return {true, true};
  if (looks_numeric(row.id()) || looks_numeric(row.second()) || row.recurs()) return {false, true};
  if (expected.is_id(row.id()) || expected.is_id(row.second()) || row.has_date())
    return {false, true};
  const Index words = row.column_words(expected.columns);
  if (words >= 2 || row.texts_over_numbers() > 0 || row.has_text_over_dates() || row.names_ends() ||
      row.has_words_over_codes() || row.is_a_series())
    return {true, true};
  return {words == 1, false};
}

HeaderVerdict judge_node_header(const FirstRow& row, const Expected& expected) {
  const Index words = row.column_words(expected.columns);
  if (row.id().empty() || row.is_numbered() || (words >= 2 && !row.recurs())) return {true, true};
  // Among words or titles, a node may well be called as the column of ids is.
  if (expected.is_id(row.id()))
    return {row.texts_over_numbers() > (is_column_word(row.id()) ? 0 : 1), true};
  if (is_column_word(row.id())) return {true, true};
  if (expected.header) return {*expected.header, true};
  if (looks_numeric(row.id()) || row.recurs()) return {false, true};
  if (row.texts_over_numbers() > 0 || row.has_text_over_dates() || row.names_ends())
    return {true, true};
  // In a query, a first row that is taken for data ends in an error, and so nothing is lost.
  if (expected.role == Role::pairs || expected.role == Role::ids) return {false, true};
  if (looks_numeric(row.second())) return {false, true};
  return {words > 0 || row.most_below(expected.is_id) || row.has_words_over_codes(), false};
}

}  // namespace

HeaderVerdict judge_header(const Line& first, std::span<const Line> rest,
                           const Expected& expected) {
  const FirstRow row(first, rest);
  return expected.role == Role::links ? judge_link_header(row, expected)
                                      : judge_node_header(row, expected);
}

bool has_usual_names(const Line& line, Role role) {
  const auto has = [&](Meaning meaning) {
    return std::ranges::any_of(line, [&](const std::string& cell) { return means(cell, meaning); });
  };
  if ((has(Meaning::source) && has(Meaning::target)) || has_end_names(line)) return true;
  return role != Role::links && has(Meaning::node) && std::ranges::none_of(line, looks_numeric);
}

}  // namespace graphkeel

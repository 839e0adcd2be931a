// The ends of a link are two columns of one kind that share ids. A row number, a time, an amount or
// a handful of relation names is no end. Where that leaves a choice, the first two columns have it.
#include <algorithm>
#include <limits>
#include <set>
#include <unordered_set>
#include <vector>

#include "core/tokenizer.hpp"
#include "formats/file/limits.hpp"
#include "formats/table/column_names.hpp"
#include "formats/table/name_words.hpp"
#include "formats/table/numbers.hpp"
#include "formats/table/row_source.hpp"
#include "formats/table/time_reader.hpp"
#include "ingest/graph/links/link_columns.hpp"

namespace graphkeel {
namespace {

/// Keeps the values whose hashes are below a bound, which falls as they grow many. So it is exact
/// up to 4,096 values, within about 3% beyond, and the same in any order of the rows.
class ValueSketch {
 public:
  void add(std::string_view value) {
    constexpr std::size_t kMaxKept = 4096;
    const std::uint64_t hash = std::hash<std::string_view>()(value);
    if (hash > bound_ || is_missing_mark(value)) return;
    hashes_.insert(hash);
    while (hashes_.size() > kMaxKept) {
      bound_ /= 2;
      std::erase_if(hashes_, [&](std::uint64_t kept) { return kept > bound_; });
    }
  }

  double distinct() const { return shared_with(*this); }

  double shared_with(const ValueSketch& other) const {
    const auto both = std::ranges::count_if(
        hashes_, [&](std::uint64_t hash) { return other.hashes_.contains(hash); });
    return static_cast<double>(both) * 0x1p64 / static_cast<double>(std::min(bound_, other.bound_));
  }

 private:
  std::unordered_set<std::uint64_t> hashes_;
  std::uint64_t bound_ = std::numeric_limits<std::uint64_t>::max();
};

/// How many values the columns of a whole table have, and how many of them two columns share.
struct ColumnSurvey {
  Index rows = 0;
  std::vector<ValueSketch> values;  // a column each; empty unless it was asked for
};

ColumnSurvey survey_columns(const RowSource& table, std::span<const Index> columns) {
  ColumnSurvey survey{.values = std::vector<ValueSketch>(std::ranges::max(columns) + 1)};
  std::string buffer;
  table.scan([&](const Row& row) {
    ++survey.rows;
    for (const Index column : columns) survey.values[column].add(row[column].spelled(buffer));
  });
  return survey;
}

struct LinkEndsConfig {
  std::size_t max_columns = 24;  ///< that are compared
  double handful = 30;           ///< of distinct values, at most
  double min_rows = 20;          ///< for a handful or a row number not to be chance
  // Overlap is the share of the larger column's values that the other has. Whole numbers overlap by
  // chance, as counts and ids both start near 1, so they need more of it.
  double text_overlap = 0.01;
  double number_overlap = 0.5;
  double notable_overlap = 0.15;
};

enum class ValueKind { text, whole, fraction, unix_time };

ValueKind kind_of(const RowSource& table, Index column) {
  if (holds_calendar_numbers(table.sample, column)) return ValueKind::unix_time;
  Index texts = 0;
  Index fractions = 0;
  for (const std::string_view cell : cells_in(table.sample, column)) {
    if (is_missing_mark(cell)) continue;
    const std::optional<double> number = plain_number(cell);
    texts += looks_numeric(cell) ? 0 : 1;
    fractions += looks_numeric(cell) && (!number || *number != std::trunc(*number)) ? 1 : 0;
  }
  if (10 * texts > std::ssize(table.sample)) return ValueKind::text;
  return fractions > 0 ? ValueKind::fraction : ValueKind::whole;
}

bool holds_truths(const RowSource& table, Index column) {
  return std::ranges::all_of(table.sample, [&](const Line& line) {
    return is_missing_mark(line[column]) ||
           (flag_value(line[column]) && !looks_numeric(line[column]));
  });
}

/// Whether its first rows have only marks that are flags as often as they are ids.
bool may_hold_flags(const RowSource& table, Index column) {
  static const Line kMarks = split_list("0, 1, -1, 0.0, 1.0, y, n, t, f");
  return std::ranges::all_of(table.sample, [&](const Line& line) {
    return is_missing_mark(line[column]) || is_among(lower_case(line[column]), kMarks);
  });
}

/// As `bike_id` and `order_no` do.
bool names_ids(std::string_view name) {
  static const Line kNumbers = split_list("no, nr, num, number, code");
  const Line words = words_of_name(name);
  return says_id(name) || (!words.empty() && is_among(words.back(), kNumbers));
}

/// Whether its name or its first rows say that it is something else.
bool is_no_end(const RowSource& table, Index column) {
  const std::string name = table.title(column);
  return names_a_time(name) || names_an_amount(name) || means(name, Meaning::relation) ||
         holds_dates(table.sample, column) || holds_truths(table, column) ||
         std::ranges::all_of(table.sample, [&](const Line& line) {
           return line[column].starts_with('{') && line[column].find(':') != std::string::npos;
         });
}

using Ends = std::pair<Index, Index>;

bool has(Ends ends, Index column) { return ends.first == column || ends.second == column; }

class EndFinder {
 public:
  EndFinder(const RowSource& table, Array<Index> columns)
      : table_(table), columns_(std::move(columns)) {
    for (std::size_t k = columns_.size(); k-- > 0 && columns_.size() > 2;) {
      if (is_no_end(table, columns_[k])) columns_.erase(columns_.begin() + static_cast<Index>(k));
    }
    columns_.resize(std::min(columns_.size(), config_.max_columns));
    kinds_.resize(columns_.back() + 1);
    for (const Index column : columns_) kinds_[column] = kind_of(table, column);
  }

  LinkEnds find() {
    for (const Index a : columns_) {
      for (const Index b : columns_) {
        if (name_link_ends(table_.title(a), table_.title(b))) return {a, b, true};
      }
    }
    drop_leading_flags();
    if (const std::optional<LinkEnds> named = after_own_id()) return oriented(*named);
    const Ends first = {columns_[0], columns_[1]};
    if (columns_.size() == 2 ||
        (may_be_ids(first.first) && may_be_ids(first.second) && !has_contender()))
      return oriented({first.first, first.second});
    survey_ = survey_columns(table_, columns_);
    const std::optional<Ends> best = most_sharing();
    const std::optional<LinkEnds> contender =
        best && overlap(*best) > 2 * overlap(first) ? weigh(first, *best) : std::nullopt;
    LinkEnds ends = contender ? *contender : without_sharing(first);
    if (holds_levels(ends.source) && holds_levels(ends.target)) ends.shown = false;
    if (!ends.shown && ends.doubt.empty() && has({ends.source, ends.target}, first.first) &&
        names_ids(table_.title(first.first)) && is_unique(first.first) &&
        kinds_[columns_[2]] == ValueKind::text && !is_unique(first.second)) {
      ends.doubt =
          fmt::format("column {} may only number the rows", table_.column_name(first.first));
    }
    return oriented(ends);
  }

 private:
  /// A column with two such marks in all its rows is no end, if two others can be.
  void drop_leading_flags() {
    for (std::size_t k = 0; k < 2 && columns_.size() > 2;) {
      const Index column = columns_[k++];
      const std::string name = table_.title(column);
      if (!may_hold_flags(table_, column) || names_ids(name) || names_a_thing(name)) continue;
      Array<Index> others = columns_;
      std::erase_if(others, [&](Index other) { return other == column || !may_be_ids(other); });
      survey_ = survey_columns(table_, columns_);
      // A table without names may be one of a hub or two, with weights.
      const auto is_varied = [&](Index other) {
        return name.empty() ? !holds_levels(other) && rows() >= config_.min_rows
                            : distinct(other) > 2;
      };
      if (distinct(column) <= 2 && others.size() > 1 && is_varied(others[0]) &&
          is_varied(others[1]))
        columns_.erase(columns_.begin() + static_cast<Index>(--k));
    }
  }

  /// As in `hire_id,bike_id,rider_id`: where three columns are called ids, and only the first has a
  /// value of its own in every row, it numbers the rows.
  std::optional<LinkEnds> after_own_id() {
    Array<Index> ids = columns_;
    std::erase_if(ids, [&](Index column) { return !names_ids(table_.title(column)); });
    if (ids.size() != 3 || ids[0] != columns_[0]) return {};
    survey_ = survey_columns(table_, ids);
    if (!is_unique(ids[0]) || is_unique(ids[1]) || is_unique(ids[2])) return {};
    return LinkEnds{ids[1], ids[2], true};
  }

  bool may_be_ids(Index column) const { return kinds_[column] <= ValueKind::whole; }

  /// Whether a column after the first two is more than an amount, a time or a rating. It saves most
  /// files the survey.
  bool has_contender() const {
    return std::any_of(columns_.begin() + 2, columns_.end(), [&](Index column) {
      std::set<std::string_view> values;
      for (const Line& line : table_.sample) values.insert(line[column]);
      const bool rating = kinds_[column] == ValueKind::whole && values.size() <= 10 &&
                          std::ssize(table_.sample) == kSampleRows && columns_.size() == 3 &&
                          kinds_[columns_[0]] == kinds_[columns_[1]];
      return may_be_ids(column) && !rating;
    });
  }

  double rows() const { return static_cast<double>(survey_.rows); }
  double distinct(Index column) const { return survey_.values[column].distinct(); }
  double larger(Ends ends) const {
    return std::max({1.0, distinct(ends.first), distinct(ends.second)});
  }
  double shared(Ends ends) const {
    const bool alike =
        (kinds_[ends.first] == ValueKind::fraction) == (kinds_[ends.second] == ValueKind::fraction);
    return alike ? survey_.values[ends.first].shared_with(survey_.values[ends.second]) : 0;
  }
  double overlap(Ends ends) const { return shared(ends) / larger(ends); }
  bool is_unique(Index column) const {
    return distinct(column) >= (rows() > 4096 ? 0.9 : 1) * rows();
  }
  bool is_handful(Index column) const {
    return distinct(column) <= config_.handful && rows() >= config_.min_rows &&
           3 * distinct(column) <= rows();
  }

  /// Flags or small counts, which any two columns of a matrix share.
  bool holds_levels(Index column) const {
    return kinds_[column] == ValueKind::whole && (distinct(column) <= 2 || is_handful(column));
  }

  /// Times and amounts share values too, so they count only where nothing else could be ids.
  std::optional<Ends> most_sharing() const {
    const bool any_kind =
        std::ranges::count_if(columns_, [&](Index column) { return may_be_ids(column); }) < 2;
    std::optional<Ends> best;
    double most = 0;
    for (const Index a : columns_) {
      for (const Index b : columns_) {
        if (a >= b || kinds_[a] != kinds_[b] || !(any_kind || may_be_ids(a))) continue;
        const double score = shared({a, b}) * overlap({a, b});
        if (score > most) best = {a, b};
        most = std::max(most, score);
      }
    }
    return best;
  }

  bool is_relation_between(Index column, Ends ends) const {
    return kinds_[column] == ValueKind::text && ends.first < column && column < ends.second &&
           distinct(column) <=
               std::min<double>(kMaxRelations, std::max(2 * config_.handful, larger(ends) / 2));
  }

  /// Whether there is a reason why `column` shares no ids, if `ends` are the ends.
  bool is_explained(Index column, Ends ends) const {
    return has(ends, column) || !may_be_ids(column) || is_relation_between(column, ends) ||
           (is_unique(column) &&
            (kinds_[ends.first] == ValueKind::text || rows() >= config_.min_rows)) ||
           (is_handful(column) && 3 * distinct(column) <= larger(ends));
  }

  std::string both(Ends ends) const {
    return fmt::format("columns {} and {}", table_.column_name(ends.first),
                       table_.column_name(ends.second));
  }

  /// Between the first two columns and a pair that shares far more. Nothing if that pair is no
  /// contender.
  std::optional<LinkEnds> weigh(Ends first, Ends best) const {
    const bool text = kinds_[best.first] == ValueKind::text;
    double dropped = 0;  // the most values in a column that `best` would leave, for no reason
    for (const Index column : {first.first, first.second}) {
      if (!is_explained(column, best)) dropped = std::max(dropped, distinct(column));
    }
    // Two columns of cities or grades share values too, but are coarser than the ids beside them.
    const bool coarse =
        2 * larger(best) < dropped ||
        (is_handful(best.first) && is_handful(best.second) && may_be_ids(first.first) &&
         may_be_ids(first.second) && distinct(first.first) > config_.handful &&
         distinct(first.second) > config_.handful);
    const double needed = text          ? config_.text_overlap
                          : dropped > 0 ? config_.number_overlap
                                        : config_.notable_overlap;
    const bool enough =
        text || shared(best) >= 3 || !may_be_ids(first.first) || !may_be_ids(first.second);
    if (!coarse && enough && overlap(best) >= needed) {
      LinkEnds ends{best.first, best.second, true};
      if (is_relation_between(first.second, best)) ends.relation = first.second;
      if (dropped > 0) ends.doubt = both(first) + " come first and could be ids too";
      // An item and a count overlap by chance, beside a user who is in one row only.
      if (dropped == 0 && !text && overlap(best) < config_.number_overlap &&
          may_be_ids(first.first))
        ends.doubt = "they share few ids, and " + both(first) + " come first";
      return ends;
    }
    if (!enough || overlap(best) < config_.notable_overlap ||
        (coarse && larger(best) <= config_.handful))
      return {};
    return LinkEnds{first.first, first.second, false, {}, both(best) + " share more values"};
  }

  /// What else `column` looks like, if anything.
  std::string other_look(Index column) const {
    if (kinds_[column] == ValueKind::unix_time) return "times";
    if (kinds_[column] == ValueKind::fraction) return "amounts";
    const bool counts = counts_rows(table_.sample, column) && is_unique(column);
    if (kinds_[column] == ValueKind::whole &&
        (rows() >= config_.min_rows ? is_unique(column) : counts))
      return "row numbers";
    return kinds_[column] == ValueKind::text && is_handful(column) ? "a handful of names" : "";
  }

  /// No other pair shares ids, as where the ends are users and items.
  LinkEnds without_sharing(Ends first) const {
    LinkEnds ends{first.first, first.second, overlap(first) >= config_.notable_overlap};
    if (ends.shown) {
      const auto lists_neighbours = [&](Index column) {
        return overlap({first.first, column}) >= config_.notable_overlap;
      };
      if (columns_.size() >= (kinds_[first.first] == ValueKind::text ? 3 : 4) &&
          is_unique(first.first) && std::ranges::all_of(columns_, lists_neighbours))
        ends.doubt =
            "the other columns hold the same ids, as those of an adjacency list do (--link-format "
            "adjacency-list reads one)";
      return ends;
    }
    Array<Index> plain = columns_;
    std::erase_if(plain, [&](Index column) { return !other_look(column).empty(); });
    const Index odd = other_look(first.first).empty() ? first.second : first.first;
    if (other_look(odd).empty() || plain.size() < 2) return ends;
    const bool texts = kinds_[plain[0]] == ValueKind::text && kinds_[plain[1]] == ValueKind::text;
    const bool many = rows() >= config_.min_rows;
    if (!texts && may_be_ids(odd) && (!many || is_handful(plain[1]))) return ends;
    if (kinds_[plain[0]] != kinds_[plain[1]] && may_be_ids(odd)) {
      ends.doubt = fmt::format("column {} looks like {}", table_.column_name(odd), other_look(odd));
      return ends;
    }
    ends = {plain[0], plain[1]};
    if (!texts || kinds_[odd] == ValueKind::text)
      ends.doubt =
          fmt::format("they share no ids, and column {} could be an end, though it looks like {}",
                      table_.column_name(odd), other_look(odd));
    return ends;
  }

  LinkEnds oriented(LinkEnds ends) const {
    if (names_target_first(table_.title(ends.source), table_.title(ends.target)))
      std::swap(ends.source, ends.target);
    return ends;
  }

  const RowSource& table_;
  Array<Index> columns_;
  std::vector<ValueKind> kinds_;  // a column of the table each
  ColumnSurvey survey_;
  LinkEndsConfig config_;
};

}  // namespace

bool names_target_first(std::string_view first, std::string_view second) {
  return name_two_ends(second, first) ||
         (means(first, Meaning::target) && !means(second, Meaning::target)) ||
         (means(second, Meaning::source) && !means(first, Meaning::source));
}

Array<Index> id_columns_of_events(const RowSource& table, Array<Index> columns,
                                  std::optional<Index> subject) {
  constexpr double kFewCategories = 8;
  const auto holds_amounts = [&](Index column) {
    return is_no_end(table, column) || kind_of(table, column) == ValueKind::fraction;
  };
  std::erase_if(columns, [&](Index column) { return column != subject && holds_amounts(column); });
  if (columns.size() < 2) return columns;
  const ColumnSurvey survey = survey_columns(table, columns);
  const auto rows = static_cast<double>(survey.rows);
  std::erase_if(columns, [&](Index column) {
    const double distinct = survey.values[column].distinct();
    const bool is_category = distinct <= kFewCategories && !names_ids(table.title(column));
    return column != subject && rows >= LinkEndsConfig().min_rows &&
           (is_category || distinct >= 0.9 * rows);
  });
  return columns;
}

LinkEnds find_link_ends(const RowSource& table, Array<Index> columns) {
  return EndFinder(table, std::move(columns)).find();
}

}  // namespace graphkeel

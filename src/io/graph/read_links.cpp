#include "io/graph/read_links.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "io/table/column_names.hpp"
#include "io/table/numbers.hpp"

namespace graphkeel {
namespace {

constexpr std::size_t kMaxUnnamedColumns = 5;

bool holds_unix_times(const RowSource& sheet, Index column) {
  return std::ranges::all_of(sheet.sample, [&](const Line& line) {
    return plain_number(line[column]).value_or(0) > 3e8;  // 1979
  });
}

/// NetworkX writes a link's data as `{'weight': 2.5, 'colour': 'red'}`.
bool holds_dictionaries(const RowSource& sheet, Index column) {
  return !sheet.sample.empty() && std::ranges::all_of(sheet.sample, [&](const Line& line) {
    return line[column].starts_with('{') && line[column].ends_with('}');
  });
}

std::optional<double> weight_in_dictionary(std::string_view text) {
  constexpr std::string_view kKey = "'weight':";
  const std::size_t key = text.find(kKey);
  if (key == std::string_view::npos) return 1;
  text.remove_prefix(key + kKey.size());
  text = text.substr(0, text.find_first_of(",})"));
  return plain_number(text.substr(text.find_last_of(" (") + 1));  // also np.float64(2.5)
}

/// The third column of a file without a header.
bool is_unnamed_weight(RowSource& sheet, Index column) {
  if (holds_dictionaries(sheet, column)) return true;
  const auto is_number = [&](const Line& line) { return looks_numeric(line[column]); };
  if (std::ranges::none_of(sheet.sample, is_number)) return false;
  return !holds_unix_times(sheet, column);
}

bool starts_with_index(const RowSource& sheet, std::span<const Index> columns) {
  if (columns.size() < 3) return false;
  if (!sheet.header.empty()) {
    const bool link_ids = means(sheet.header[columns[0]], Meaning::node) &&
                          counts_rows(sheet.sample, columns[0]) &&
                          !means(sheet.header[columns[2]], Meaning::weight);
    return link_ids || is_index_column(sheet, columns[0]);
  }
  return counts_rows(sheet.sample, columns[0]) && !holds_numbers(sheet.sample, columns[1]) &&
         !holds_numbers(sheet.sample, columns[2]);
}

LinkColumns guess_link_columns(RowSource& sheet) {
  std::vector<Index> rest = sheet.filled_columns();
  auto source = column_meaning(sheet, rest, Meaning::source);
  auto target = column_meaning(sheet, rest, Meaning::target);
  auto weight = column_meaning(sheet, rest, Meaning::weight);
  if (!source || !target) {
    const bool of_nodes = column_meaning(sheet, rest, Meaning::label) ||
                          column_meaning(sheet, rest, Meaning::attribute);
    if (of_nodes && !target && rest.size() <= 3 && column_meaning(sheet, rest, Meaning::node)) {
      fail(
          "{} has the columns {}, as labels or attributes do. Give the links first, or choose "
          "their columns with --columns.",
          sheet.name, excerpts(sheet.header));
    }
    if (starts_with_index(sheet, rest)) rest.erase(rest.begin());
    if (weight) std::erase(rest, *weight);
    if (rest.size() < 2) {
      fail(
          "{} needs two columns, a source and a target, separated by commas, tabs, semicolons or "
          "spaces. It starts with {}.",
          sheet.name,
          excerpts(sheet.header.empty() && !sheet.sample.empty() ? sheet.sample[0] : sheet.header));
    }
    if (rest.size() > kMaxUnnamedColumns) {
      fail(
          "{} has {} columns, and no 'source' and 'target' among them. Choose two with --columns. "
          "If it is an adjacency matrix or list, write a row for each link instead.",
          sheet.name, rest.size());
    }
    source = rest[0];
    target = rest[1];
    const bool unnamed = rest.size() > 2 && (sheet.header.empty() || sheet.header[rest[2]] == "2");
    if (!weight && unnamed && is_unnamed_weight(sheet, rest[2])) weight = rest[2];
  }
  return {*source, *target, weight};
}

void note_link_columns(RowSource& sheet, const LinkColumns& columns, bool chosen_by_user) {
  Line unused;
  bool unused_numbers = false;
  for (Index column : sheet.filled_columns()) {
    if (column == columns.source || column == columns.target || column == columns.weight) continue;
    unused.push_back(sheet.column_name(column));
    unused_numbers |= holds_numbers(sheet.sample, column) && !is_index_column(sheet, column);
  }
  std::string text = fmt::format(
      "links from column {} to column {}, {}", sheet.column_name(columns.source),
      sheet.column_name(columns.target),
      columns.weight ? "weighted by column " + sheet.column_name(*columns.weight) : "unweighted");
  if (unused.size() > 6) {
    unused.resize(6);
    unused.emplace_back("...");
  }
  if (!unused.empty()) text += "; not used: " + join(unused);
  const bool named_ends =
      !sheet.header.empty() && means(sheet.header[columns.source], Meaning::source);
  const bool obvious =
      columns.weight ? named_ends : !unused_numbers && (named_ends || unused.empty());
  if (obvious || chosen_by_user) {
    sheet.record(text);
  } else {
    sheet.remark(text + " (--columns chooses others)");
  }
}

/// Gathers the ends of links, so that the pool can look many up at once.
class EndQueue {
 public:
  EndQueue(IdPool& nodes, std::vector<Pair>& ends) : nodes_(nodes), ends_(ends) {}

  /// A source, then its target.
  void push(std::string_view prefix, std::string_view id) {
    const std::size_t begin = stops_[count_];
    const std::size_t end = stops_[++count_] = begin + prefix.size() + id.size();
    if (end > text_.size()) text_.resize(2 * end);
    std::copy(id.begin(), id.end(), std::copy(prefix.begin(), prefix.end(), text_.data() + begin));
    if (count_ == kLength) flush();
  }

  void flush() {
    std::array<std::string_view, kLength> ids;
    for (std::size_t i = 0; i < count_; ++i)
      ids[i] = {text_.data() + stops_[i], text_.data() + stops_[i + 1]};
    nodes_.add_all(std::span(ids).first(count_), added_);
    for (std::size_t i = 0; i < count_; i += 2) ends_.push_back({added_[i], added_[i + 1]});
    count_ = 0;
  }

 private:
  static constexpr std::size_t kLength = 256;

  IdPool& nodes_;
  std::vector<Pair>& ends_;
  std::string text_;
  std::array<std::size_t, kLength + 1> stops_ = {};
  std::size_t count_ = 0;
  std::vector<Id> added_;
};

/// A header with unusual names, read as a link, joins two words that occur nowhere else.
void doubt_first_link(RowSource& sheet, const LinkRows& rows, const Names& nodes) {
  if (!sheet.header_in_doubt || rows.ends.size() < 3) return;
  const Pair first = rows.ends[0];
  const auto touches = [&](Pair ends) {
    return ends.first == first.first || ends.first == first.second || ends.second == first.first ||
           ends.second == first.second;
  };
  if (std::none_of(rows.ends.begin() + 1, rows.ends.end(), touches)) {
    sheet.warn(fmt::format(
        "took the first row for a link, though {} and {} are in no other. Settle it with --header "
        "or --no-header",
        excerpt(nodes[first.first]), excerpt(nodes[first.second])));
  }
}

}  // namespace

LinkColumns find_link_columns(RowSource& sheet, const Line& named) {
  LinkColumns columns;
  if (named.empty()) {
    columns = guess_link_columns(sheet);
  } else {
    columns.source = require_column(sheet, named[0], "columns");
    columns.target = require_column(sheet, named[1], "columns");
    if (named.size() > 2) columns.weight = require_column(sheet, named[2], "columns");
  }
  note_link_columns(sheet, columns, !named.empty());
  return columns;
}

LinkRows read_link_rows(RowSource& sheet, ReadContext& reader) {
  const LinkColumns columns = find_link_columns(sheet, reader.options.columns);
  NumberReader numbers(sheet, {columns.weight.value_or(0)}, reader.options.decimal);
  const bool dictionaries = columns.weight && holds_dictionaries(sheet, *columns.weight);
  bool weighted = columns.weight && !dictionaries;

  LinkRows rows;
  rows.ends.reserve(sheet.expected_rows);
  EndQueue queue(reader.nodes, rows.ends);
  std::string buffer;
  const auto add_end = [&](const Row& row, Index column, int side) {
    std::string_view id = row[column].text;
    if (id.empty()) id = row[column].spelled(buffer);
    if (id.empty()) {
      sheet.fail_at(row, "the link has no {}. Fill in column {} or remove the row.",
                    side == 0 ? "source" : "target", sheet.column_name(column));
    }
    const bool needs_prefix = reader.options.prefix_sides && !id.starts_with(kSidePrefixes[side]);
    queue.push(needs_prefix ? kSidePrefixes[side] : "", id);
  };
  const auto read_weight = [&](const Row& row, Index column) {
    const Cell& cell = row[column];
    const auto weight = dictionaries ? weight_in_dictionary(cell.text) : numbers.read(row, column);
    if (!weight || std::isnan(*weight)) {
      sheet.fail_at(
          row, "the weight {}. Correct it, or read the links without weights: --columns {},{}.",
          cell.empty() ? "is missing" : excerpt(cell) + " is not a finite number",
          columns.source + 1, columns.target + 1);
    }
    if (*weight != 0 && !std::isnormal(static_cast<float>(*weight))) {
      sheet.fail_at(row, "the weight {} is beyond the range of a 32-bit float. Rescale the column.",
                    excerpt(cell));
    }
    weighted = weighted || cell.text.find("'weight'") != std::string_view::npos;
    return static_cast<float>(*weight);
  };

  std::string first_marked;
  const Index count = reader.each_row(sheet, [&](const Row& row) {
    add_end(row, columns.source, 0);
    add_end(row, columns.target, 1);
    if (columns.weight) rows.weights.push_back(read_weight(row, *columns.weight));
    const bool marked = row[0].text.starts_with('#') || row[0].text.starts_with('%');
    if (marked && !row[0].quoted && first_marked.empty()) {
      first_marked = fmt::format("{} on line {}", excerpt(row[0]), row.line);
    }
  });
  queue.flush();
  if (!weighted) rows.weights = {};
  if (!first_marked.empty()) {
    sheet.warn(
        fmt::format("took {} for an id. A comment needs a space after its mark", first_marked));
  }
  doubt_first_link(sheet, rows, reader.nodes.names());
  reader.close(sheet, "links", count);
  return rows;
}

}  // namespace graphkeel

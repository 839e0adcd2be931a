#include "io/graph/read_links.hpp"

#include <algorithm>
#include <array>

#include "core/text.hpp"
#include "io/graph/link_columns.hpp"
#include "io/table/numbers.hpp"

namespace graphkeel {
namespace {

std::optional<double> weight_in_dictionary(std::string_view text) {
  constexpr std::string_view kKey = "'weight':";
  const std::size_t key = text.find(kKey);
  if (key == std::string_view::npos) return 1;
  text.remove_prefix(key + kKey.size());
  text = text.substr(0, text.find_first_of(",})"));
  return plain_number(text.substr(text.find_last_of(" (") + 1));  // also np.float64(2.5)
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

LinkRows read_link_rows(RowSource& sheet, ReadContext& reader) {
  const LinkColumns columns = find_link_columns(sheet, reader.options);
  reader.reading.layout = layout_of(sheet, columns);
  if (reader.nodes.fixed() == 0 && !reader.options.in_schema) {
    suggest_time_column(sheet, columns);
    suggest_relation_column(sheet, columns);
  }
  std::optional<TimeReader> times;
  if (columns.time) {
    times.emplace(sheet, *columns.time, reader.options.date_order, reader.options.decimal,
                  reader.options.known_times);
  }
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
    const std::string_view prefix = reader.options.end_prefixes[side];
    queue.push(id.starts_with(prefix) ? "" : prefix, id);
  };
  const auto read_weight = [&](const Row& row, Index column) {
    const Cell& cell = row[column];
    const auto weight = dictionaries ? weight_in_dictionary(cell.text) : numbers.read(row, column);
    if (!weight || std::isnan(*weight)) {
      sheet.fail_at(row, "the weight {}. Correct it, or read the links without weights: {}.",
                    cell.empty() ? "is missing" : excerpt(cell) + " is not a finite number",
                    reader.options.in_schema
                        ? "drop `weight` from the schema"
                        : fmt::format("--columns {},{}", columns.source + 1, columns.target + 1));
    }
    if (*weight != 0 && !std::isnormal(static_cast<float>(*weight))) {
      sheet.fail_at(row, "the weight {} is beyond the range of a 32-bit float. Rescale the column.",
                    excerpt(cell));
    }
    weighted = weighted || cell.text.find("'weight'") != std::string_view::npos;
    return static_cast<float>(*weight);
  };

  const auto read_relation = [&](const Row& row, Index column) {
    const std::string_view name = row[column].spelled(buffer);
    if (name.empty()) {
      sheet.fail_at(row, "the link has no relation. Fill in column {} or remove the row.",
                    sheet.column_name(column));
    }
    const Id relation = reader.relations.add(name);
    if (relation >= kMaxRelations) {
      sheet.fail_at(row, "there are over {} relations, so column {} hardly holds them.",
                    with_commas(kMaxRelations), sheet.column_name(column));
    }
    return relation;
  };

  std::string first_marked;
  const Index count = reader.each_row(sheet, [&](const Row& row) {
    if (reader.options.ends_may_lack &&
        (is_missing_text(row[columns.source]) || is_missing_text(row[columns.target])))
      return;
    if (columns.relation) rows.relations.push_back(read_relation(row, *columns.relation));
    add_end(row, columns.source, 0);
    add_end(row, columns.target, 1);
    if (columns.weight) rows.weights.push_back(read_weight(row, *columns.weight));
    if (times) times->add(row);
    const bool marked = row[0].text.starts_with('#') || row[0].text.starts_with('%');
    if (marked && !row[0].quoted && first_marked.empty()) {
      first_marked = fmt::format("{} on line {}", excerpt(row[0]), row.line);
    }
  });
  queue.flush();
  if (times) {
    rows.times = times->finish();
    reader.reading.time = times->format();
  }
  if (!weighted) rows.weights = {};
  if (const Index lacking = count - std::ssize(rows.ends); lacking > 0)
    sheet.record(counted(lacking, "row") + " with an empty end, and so no link");
  if (!first_marked.empty()) {
    sheet.warn(
        fmt::format("took {} for an id. A comment needs a space after its mark", first_marked));
  }
  doubt_first_link(sheet, rows, reader.nodes.names());
  reader.close(sheet, "links", count);
  return rows;
}

std::vector<LinkRows> rows_by_relation(const LinkRows& rows, Id count) {
  std::vector<LinkRows> parts(count);
  for (std::size_t i = 0; i < rows.ends.size(); ++i) {
    LinkRows& part = parts[rows.relations[i]];
    part.ends.push_back(rows.ends[i]);
    if (!rows.weights.empty()) part.weights.push_back(rows.weights[i]);
    if (!rows.times.empty()) part.times.push_back(rows.times[i]);
  }
  return parts;
}

}  // namespace graphkeel

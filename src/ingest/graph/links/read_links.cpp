#include "ingest/graph/links/read_links.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <utility>

#include "core/text.hpp"
#include "formats/table/numbers.hpp"
#include "formats/text/records.hpp"
#include "ingest/graph/links/link_checks.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/links/weight_reader.hpp"
#include "ingest/graph/stored_ids.hpp"

namespace graphkeel {
namespace {

/// Gathers the ends of links, so that the pool can look many up at once.
class EndQueue {
 public:
  EndQueue(IdPool& nodes, Array<Pair>& ends) : nodes_(nodes), ends_(ends) {}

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
  Array<Pair>& ends_;
  std::string text_;
  std::array<std::size_t, kLength + 1> stops_ = {};
  std::size_t count_ = 0;
  Array<Id> added_;
};

class LinkReader {
 public:
  LinkReader(RowSource& table, const LinkColumns& columns, ReadContext& reader)
      : table_(table), columns_(columns), reader_(reader), options_(reader.options) {
    if (columns.weight) weights_.emplace(table, columns, options_);
    if (columns.time)
      times_.emplace(table, *columns.time, options_.date_order, options_.decimal,
                     options_.known_times);
  }

  /// Returns the number of rows.
  Index read(LinkRows& rows) {
    const bool numbered =
        number_stored_ends(table_, {columns_.source, columns_.target}, reader_, rows.ends);
    if (numbered && !columns_.weight && !columns_.time && !columns_.relation)
      return std::ssize(rows.ends);
    rows.ends.reserve(table_.expected_rows);
    EndQueue queue(reader_.nodes, rows.ends);
    const Index count = reader_.each_row(table_, [&](const Row& row) {
      if (lacks_an_end(row)) return;
      if (columns_.relation) rows.relations.push_back(relation_in(row, *columns_.relation));
      if (!numbered) {
        add_end(queue, row, columns_.source, 0);
        add_end(queue, row, columns_.target, 1);
      }
      if (weights_) rows.weights.push_back(weights_->read(row));
      if (times_) times_->add(row);
      if (starts_with_mark(row[0].text) && !row[0].quoted && first_marked_.empty())
        first_marked_ = fmt::format("{} on line {}", excerpt(row[0]), row.line);
    });
    queue.flush();
    if (times_) {
      rows.times = times_->finish();
      reader_.reading.time = times_->format();
    }
    if (weights_ && !weights_->has_weights()) rows.weights = {};
    if (const Index lacking = count - std::ssize(rows.ends); lacking > 0)
      table_.record(counted(lacking, "row") + " with a missing end, and so no link");
    // A comment's mark is at the start of a line only.
    const auto has_marked_target = [&](Pair ends) {
      return starts_with_mark(reader_.nodes.names()[ends.second]);
    };
    if (!first_marked_.empty() && std::ranges::none_of(rows.ends, has_marked_target))
      table_.warn(
          fmt::format("took {} for an id. A comment needs a space after its mark", first_marked_));
    return count;
  }

 private:
  bool lacks_an_end(const Row& row) const {
    return (options_.drop_missing_ends || options_.ends_may_lack) &&
           (options_.names_no_node(row[columns_.source]) ||
            options_.names_no_node(row[columns_.target]));
  }

  void add_end(EndQueue& queue, const Row& row, Index column, int side) {
    std::string_view id = row[column].text;
    if (id.empty()) id = row[column].spelled(buffer_);
    if (id.empty()) {
      table_.fail_at(
          row,
          "the link has no {}. Fill in column {}, or leave out such rows with --drop-missing-ends.",
          side == 0 ? "source" : "target", table_.column_name(column));
    }
    const std::string_view prefix = options_.end_prefixes[side];
    queue.push(id.starts_with(prefix) ? "" : prefix, id);
  }

  Id relation_in(const Row& row, Index column) {
    const std::string_view name = row[column].spelled(buffer_);
    if (name.empty()) {
      table_.fail_at(row, "the link has no relation. Fill in column {} or remove the row.",
                     table_.column_name(column));
    }
    const Id relation = reader_.relations.add(name);
    if (relation >= kMaxRelations) {
      table_.fail_at(row, "there are over {} relations, so column {} hardly holds them.",
                     with_commas(kMaxRelations), table_.column_name(column));
    }
    return relation;
  }

  RowSource& table_;
  const LinkColumns& columns_;
  ReadContext& reader_;
  const ReadOptions& options_;
  std::optional<WeightReader> weights_;
  std::optional<TimeReader> times_;
  std::string buffer_;
  std::string first_marked_;
};

Line first_links(const LinkRows& rows, const ReadContext& reader) {
  const Names& nodes = reader.nodes.names();
  Line shown;
  for (Index i = 0; i < std::min(kShownRows, std::ssize(rows.ends)); ++i) {
    std::string& text = shown.emplace_back(
        fmt::format("{} {} {}", excerpt(nodes[rows.ends[i].first]),
                    reader.options.directed ? "->" : "--", excerpt(nodes[rows.ends[i].second])));
    if (!rows.relations.empty())
      text += ", relation " + excerpt(reader.relations.names()[rows.relations[i]]);
    if (!rows.weights.empty()) text += fmt::format(", weight {}", rows.weights[i]);
    if (!rows.times.empty()) text += ", time " + time_text(reader.reading.time, rows.times[i]);
  }
  return shown;
}

}  // namespace

LinkRows read_link_rows(RowSource& table, ReadContext& reader) {
  ReadOptions& options = reader.options;
  const LinkColumns columns = find_link_columns(table, options);
  if (columns.relation && options.relation.empty())
    options.use_relations(std::to_string(*columns.relation + 1));
  reader.reading.layout = layout_of(table, columns);
  if (options.first_links) {
    suggest_time_column(table, columns);
    suggest_relation_column(table, columns);
  }
  LinkRows rows;
  const Index count = LinkReader(table, columns, reader).read(rows);

  doubt_first_link(table, rows, reader.nodes.names());
  doubt_missing_ends(table, columns, rows, reader.nodes.names());
  if (options.first_links && options.columns.empty() && !options.request.is_dated())
    doubt_unused_flags(table, columns);
  const bool lacks_types = options.in_schema && options.end_prefixes[0].empty();
  if ((options.first_links || lacks_types) && !options.bipartite && !options.same_ids &&
      !columns.has_one_end())
    settle_id_spaces(table, columns, rows, reader);
  if (!columns.has_one_end()) table.first_rows = first_links(rows, reader);
  reader.close(table, "links", count);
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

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

namespace graphkeel {
namespace {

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

Id& end_of(Pair& ends, Index side) { return side == 0 ? ends.first : ends.second; }

/// Where their range is not much wider than their count, each id is spelled once.
bool number_integer_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                         std::vector<Pair>& ends) {
  if (!table.scan_integers) return false;
  std::array<Index, 2> least = {INT64_MAX, INT64_MAX};
  std::array<Index, 2> most = {INT64_MIN, INT64_MIN};
  reader.context.for_each(2, 1, [&](Index side) {
    table.scan_integers(columns[side], [&](std::span<const Index> ids) {
      Index low = least[side];
      Index high = most[side];
      for (const Index id : ids) {
        low = std::min(low, id);
        high = std::max(high, id);
      }
      least[side] = low;
      most[side] = high;
    });
  });
  if (least[0] > most[0] || least[1] > most[1]) return false;
  const Index first = std::ranges::min(least);
  const double range = static_cast<double>(std::ranges::max(most)) - static_cast<double>(first);
  if (range > 4.0 * static_cast<double>(table.expected_rows) + 1e5) return false;

  const Index size = std::ranges::max(most) - first + 1;
  std::array<std::vector<std::uint8_t>, 2> present;
  reader.context.for_each(2, 1, [&](Index side) {
    present[side].resize(size);
    table.scan_integers(columns[side],
                        [own = present[side].data(), first](std::span<const Index> ids) {
                          for (const Index id : ids) own[id - first] = 1;
                        });
  });
  const std::array<std::string, 2>& prefixes = reader.options.end_prefixes;
  const int spaces = prefixes[0] == prefixes[1] ? 1 : 2;
  if (spaces == 1)
    std::ranges::transform(present[0], present[1], present[0].begin(), std::bit_or());
  // The ids are counted off first, so that spelling them and numbering the ends can run together.
  std::vector<std::vector<Id>> ranks(spaces, std::vector<Id>(size));
  Id count = 0;
  for (int space = 0; space < spaces; ++space) {
    for (Index k = 0; k < size; ++k)
      ranks[space][k] = std::exchange(count, count + present[space][k]);
  }
  std::vector<Id> of_rank;
  const auto add_nodes = [&] {
    constexpr Index kBlock = 256;
    reader.nodes.reserve(reader.nodes.size() + Index{count});
    std::vector<Id> added;
    Line ids;
    for (int space = 0; space < spaces; ++space) {
      for (Index block = 0; block < size; block += kBlock, ids.clear()) {
        for (Index k = block; k < std::min(size, block + kBlock); ++k) {
          if (present[space][k] != 0) ids.push_back(prefixes[space] + std::to_string(first + k));
        }
        reader.nodes.add_all(std::vector<std::string_view>(ids.begin(), ids.end()), added);
        of_rank.insert(of_rank.end(), added.begin(), added.end());
      }
    }
  };
  const auto rank_ends = [&] {
    ends.resize(table.expected_rows);
    reader.context.for_each(2, 1, [&](Index side) {
      Pair* row = ends.data();
      table.scan_integers(columns[side],
                          [&, rank = ranks[side % spaces].data()](std::span<const Index> ids) {
                            for (const Index id : ids) end_of(*row++, side) = rank[id - first];
                          });
    });
  };
  reader.context.beside(add_nodes, rank_ends);
  if (of_rank != all_ids(count)) {
    reader.context.for_each(std::ssize(ends), 1 << 16, [&](Index row) {
      ends[row] = {of_rank[ends[row].first], of_rank[ends[row].second]};
    });
  }
  return true;
}

/// Most ids of a block are known from earlier ones, and those are looked up in parallel.
bool number_text_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                      std::vector<Pair>& ends) {
  const auto holds_texts = [&](Index column) { return table.scan_texts(column, {}); };
  if (!table.scan_texts || !reader.options.end_prefixes[0].empty() ||
      !std::ranges::all_of(columns, holds_texts))
    return false;
  ends.resize(table.expected_rows);
  for (const int side : {0, 1}) {
    Pair* row = ends.data();
    std::vector<Id> found;
    std::vector<Id> added;
    std::vector<std::string_view> missed;
    table.scan_texts(columns[side], [&](std::span<const std::string_view> ids) {
      constexpr Index kBlock = 256;
      found.resize(ids.size());
      reader.context.stop_if_cancelled();
      reader.context.for_chunks(std::ssize(ids), kBlock, [&](Index begin, Index end) {
        reader.nodes.names().find_all(ids.subspan(begin, end - begin), &found[begin]);
      });
      for (Index begin = 0; begin < std::ssize(ids); begin += kBlock, missed.clear()) {
        const Index end = std::min(begin + kBlock, std::ssize(ids));
        for (Index k = begin; k < end; ++k) {
          if (found[k] == kNone) missed.push_back(ids[k]);
        }
        if (!missed.empty()) reader.nodes.add_all(missed, added);
        for (Index k = begin, next = 0; k < end; ++k)
          end_of(*row++, side) = found[k] == kNone ? added[next++] : found[k];
      }
    });
  }
  return true;
}

/// Numbers whole columns at once, where the table stores them so. Returns false, and changes
/// nothing, where it does not.
bool number_stored_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                        std::vector<Pair>& ends) {
  return table.expected_rows <= kMaxRows && (number_integer_ends(table, columns, reader, ends) ||
                                             number_text_ends(table, columns, reader, ends));
}

std::optional<double> weight_in_dictionary(std::string_view text) {
  constexpr std::string_view kKey = "'weight':";
  const std::size_t key = text.find(kKey);
  if (key == std::string_view::npos) return 1;
  text.remove_prefix(key + kKey.size());
  text = text.substr(0, text.find_first_of(",})"));
  return plain_number(text.substr(text.find_last_of(" (") + 1));  // also np.float64(2.5)
}

bool names_no_node(const Cell& cell) {
  return cell.empty() || (!cell.quoted && std::ranges::count(kNoNodeMarks, cell.text) > 0);
}

class LinkReader {
 public:
  LinkReader(RowSource& table, const LinkColumns& columns, ReadContext& reader)
      : table_(table),
        columns_(columns),
        reader_(reader),
        options_(reader.options),
        numbers_(table, {columns.weight.value_or(0)}, options_.decimal),
        dictionaries_(columns.weight && holds_dictionaries(table, *columns.weight)),
        weighted_(columns.weight && !dictionaries_) {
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
      if (columns_.weight) rows.weights.push_back(weight_in(row, *columns_.weight));
      if (times_) times_->add(row);
      if (starts_with_mark(row[0].text) && !row[0].quoted && first_marked_.empty())
        first_marked_ = fmt::format("{} on line {}", excerpt(row[0]), row.line);
    });
    queue.flush();
    if (times_) {
      rows.times = times_->finish();
      reader_.reading.time = times_->format();
    }
    if (!weighted_) rows.weights = {};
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
    if (!options_.drop_missing_ends && !options_.ends_may_lack) return false;
    const auto lacks = options_.drop_missing_ends ? names_no_node : is_missing_text;
    return lacks(row[columns_.source]) || lacks(row[columns_.target]);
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

  float weight_in(const Row& row, Index column) {
    const Cell& cell = row[column];
    std::optional<double> weight =
        dictionaries_ ? weight_in_dictionary(cell.text) : numbers_.read(row, column);
    if (!weight) weight = flag_value(cell.text);
    if (!weight || std::isnan(*weight)) {
      table_.fail_at(row, "the weight {}. Correct it, or read the links without weights: {}.",
                     cell.empty() ? "is missing" : excerpt(cell) + " is not a finite number",
                     options_.in_schema ? "drop `weight` from the schema"
                                        : fmt::format("--columns {},{}", columns_.source + 1,
                                                      columns_.target + 1));
    }
    if (*weight != 0 && !std::isnormal(static_cast<float>(*weight))) {
      table_.fail_at(row,
                     "the weight {} is beyond the range of a 32-bit float. Rescale the column.",
                     excerpt(cell));
    }
    weighted_ = weighted_ || cell.text.find("'weight'") != std::string_view::npos;
    return static_cast<float>(*weight);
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
  NumberReader numbers_;
  std::optional<TimeReader> times_;
  bool dictionaries_;
  bool weighted_;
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
  if (options.first_links && options.columns.empty()) doubt_unused_flags(table, columns);
  if (options.first_links && !options.bipartite && !options.same_ids)
    settle_id_spaces(table, columns, rows, reader);
  table.first_rows = first_links(rows, reader);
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

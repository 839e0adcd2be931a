#include "ingest/dated/read_questions.hpp"

#include <algorithm>

#include "core/permutation.hpp"
#include "formats/table/column_names.hpp"
#include "ingest/dated/read_dated_labels.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/open_input.hpp"

namespace graphkeel {
namespace {

/// Finds the rows of one type by their ids, with or without the type before them.
class TypedIds {
 public:
  TypedIds(const GraphData& graph, const std::string& type, const EventTable* events)
      : names_(events != nullptr ? events->ids : graph.nodes),
        mark_(type + kTypeMark),
        has_marks_(events == nullptr && has_type_prefixes(graph)) {}

  /// As the graph would spell it.
  std::string spelled(std::string_view id) const {
    if (names_.find(id) != kNone && !has_marks_) return std::string(id);
    if (id.starts_with(mark_) && (!has_marks_ || names_.find(mark_ + std::string(id)) == kNone))
      id.remove_prefix(mark_.size());
    return (has_marks_ ? mark_ : "") + std::string(id);
  }
  Id find(std::string_view id) const { return names_.find(spelled(id)); }
  Id require(std::string_view id) const { return names_.require(spelled(id), "id"); }

 private:
  const Names& names_;
  std::string mark_;
  bool has_marks_;
};

std::optional<KnownTimes> times_of(const GraphData& graph) {
  return known_times(graph.events, reading_from_json(graph.reading).time);
}

/// Calls visit(row) for each, and returns their times.
template <class Visit>
Array<double> scan_with_times(RowSource& table, std::optional<Index> column, const GraphData& graph,
                              const Visit& visit) {
  const std::optional<KnownTimes> known = times_of(graph);
  std::optional<TimeReader> times;
  if (column && known) times.emplace(table, *column, "auto", "auto", known);
  table.scan([&](const Row& row) {
    visit(row);
    if (times) times->add(row);
  });
  return times ? times->finish() : Array<double>();
}

RowSource open_questions(const Source& source, Role role, Line columns, const TypedIds& ids) {
  ReadOptions options;
  options.known_columns = std::move(columns);
  RowSource table = open_input(source, role, options, [&](std::string_view id) {
                      return ids.find(id) != kNone;
                    }).table;
  if (table.filled_columns().empty()) fail("{} is empty.", table.name);
  return table;
}

}  // namespace

AskedRows read_asked_rows(const Source& source, const GraphData& graph, const std::string& type,
                          const EventTable* events, bool skips_unknown) {
  const TypedIds ids(graph, type, events);
  Line names = {type, graph.dated->type};
  for (const EventTable& table : graph.events) {
    for (const EventReference& reference : table.references) {
      if (reference.type == type) names.push_back(reference.column);
    }
  }
  RowSource table = open_questions(source, Role::ids, names, ids);
  Array<Index> rest = table.filled_columns();
  if (rest.size() > 1 && is_index_column(table, rest[0])) rest.erase(rest.begin());
  std::optional<Index> id = column_meaning(table, rest, Meaning::node);
  for (const std::string& name : names) id = id ? id : column_called(table, name);
  if (id) std::erase(rest, *id);
  std::optional<Index> time =
      rest.size() > (id ? 0 : 1) ? find_label_time(table, rest) : std::nullopt;
  if (time) std::erase(rest, *time);
  if (!id) id = rest[0];
  if (!time && table.header.empty() && rest.size() > 1) time = rest[1];
  AskedRows asked;
  std::string buffer;
  asked.times = scan_with_times(table, time, graph, [&](const Row& row) {
    const std::string_view text = row[*id].spelled(buffer);
    asked.rows.push_back(skips_unknown ? ids.find(text)
                                       : table.citing(row, [&] { return ids.require(text); }));
  });
  Array<Id> kept = all_ids(std::ssize(asked.rows));
  std::erase_if(kept, [&](Id k) { return asked.rows[k] == kNone; });
  asked.rows = picked(asked.rows, kept);
  if (!asked.times.empty()) asked.times = picked(asked.times, kept);
  return asked;
}

AskedRows read_asked_pairs(const Source& source, const GraphData& graph,
                           const std::array<std::string, 2>& columns,
                           const std::array<std::string, 2>& types) {
  const std::array ids = {TypedIds(graph, types[0], nullptr), TypedIds(graph, types[1], nullptr)};
  RowSource table = open_questions(source, Role::pairs, {columns[0], columns[1]}, ids[0]);
  std::array<std::optional<Index>, 2> ends = {column_called(table, columns[0]),
                                              column_called(table, columns[1])};
  Array<Index> rest = table.filled_columns();
  std::erase_if(rest, [&](Index column) { return column == ends[0] || column == ends[1]; });
  const ReadReport reading = reading_from_json(graph.reading);
  const auto named = reading.options.find("time");
  std::optional<Index> time;
  if (named != reading.options.end() && !table.header.empty())
    time = column_called(table, named->second);
  if (!time && table.filled_columns().size() > 2) time = find_label_time(table, rest);
  if (!ends[0] || !ends[1]) {
    ReadOptions options;
    if (time) options.time = std::to_string(*time + 1);
    const LinkColumns found = find_link_columns(table, options);
    ends = {found.source, found.target};
  }
  AskedRows asked;
  std::string buffer;
  const auto end_in = [&](const Row& row, int side) {
    const std::string_view id = row[*ends[side]].spelled(buffer);
    if (id.empty()) table.fail_at(row, "column {} has no id.", table.column_name(*ends[side]));
    const Id node = ids[side].find(id);
    if (node == kNone) asked.unknown.push_back(ids[side].spelled(id));
    return node;
  };
  asked.times = scan_with_times(table, time, graph, [&](const Row& row) {
    const Id first = end_in(row, 0);
    asked.ends.push_back({first, end_in(row, 1)});
  });
  if (!asked.ends.empty() && asked.unknown.size() == 2 * asked.ends.size())
    fail("{} names no node that the model has. Its first id is {}.", table.name,
         excerpt(asked.unknown[0]));
  return asked;
}

double read_time(const std::string& text, const GraphData& graph) {
  const std::optional<KnownTimes> known = times_of(graph);
  if (!known) fail<UsageError>("The model's links have no times, so it takes no --at.");
  RowSource table = table_rows(Table{{{"time", Line{text}}}}, "--at");
  try {
    return scan_with_times(table, 0, graph, [](const Row&) {}).at(0);
  } catch (const InputError&) {
    fail<UsageError>("--at is a time such as {}, and not '{}'.",
                     time_text(known->format, known->last), text);
  }
}

}  // namespace graphkeel

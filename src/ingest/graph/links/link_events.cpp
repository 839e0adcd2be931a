#include "ingest/graph/links/link_events.hpp"

#include "formats/table/table_views.hpp"
#include "ingest/graph/read_attributes.hpp"

namespace graphkeel {

EventTable link_events(std::string name, RowSource& table, const LinkRows& rows,
                       const std::array<std::string, 2>& types, const ReadContext& reader) {
  const LinkLayout& layout = reader.reading.layout;
  const ReadOptions& options = reader.options;
  for (const Index column : {layout.source, layout.target, layout.time}) mark_as_key(table, column);
  if (options.drop_missing_ends) {
    keep_rows_if(table, [&](const Row& row) {
      return !options.names_no_node(row[layout.source]) &&
             !options.names_no_node(row[layout.target]);
    });
  }
  EventTable events{.type = std::move(name),
                    .rows = static_cast<Id>(rows.ends.size()),
                    .times = rows.times,
                    .kind = options.directed || types[0] != types[1] ? RowKind::links
                                                                     : RowKind::undirected_links};
  events.columns.values = Csr::from_cells(events.rows, 0, {});
  for (const bool is_source : {true, false}) {
    Array<Id> nodes;
    nodes.reserve(rows.ends.size());
    for (const Pair ends : rows.ends) nodes.push_back(is_source ? ends.first : ends.second);
    std::string column = table.title(is_source ? layout.source : layout.target);
    if (column.empty()) column = is_source ? "source" : "target";
    events.references.push_back({column, types[is_source ? 0 : 1], false, std::move(nodes)});
  }
  return events;
}

void read_event_columns(RowSource& table, const ReadContext& reader, EventTable& events) {
  ReadContext own{reader.options, reader.context};
  own.options.rows_are_nodes = true;
  own.options.node_type.clear();
  events.columns =
      build_attributes(read_attribute_rows(table, own, ""), all_ids(events.rows), Names());
  for (const auto& [column, form] : own.reading.cells) {
    if (form != "list") events.dates.add(column);
  }
}

bool read_link_columns(RowSource& table, ReadContext& reader, EventTable& events) {
  table.findings.clear();
  try {
    read_event_columns(table, reader, events);
  } catch (const InputError& error) {
    if (reader.options.request.is_dated()) throw;
    reader.reading.remarks.push_back(
        fmt::format("The other columns of the links are not kept. {}", error.what()));
    return false;
  }
  for (const Finding& finding : table.findings)
    reader.reading.inputs.back().decisions.push_back("kept with the links: " + finding.text);
  return true;
}

void renumber_nodes(std::span<EventTable> tables, std::span<const Id> place) {
  for (EventTable& events : tables) {
    for (EventReference& reference : events.references) {
      if (reference.to_events) continue;
      Array<Id> nodes = reference.targets.copy();
      for (Id& node : nodes) node = node == kNone ? kNone : place[node];
      reference.targets = std::move(nodes);
    }
  }
}

}  // namespace graphkeel

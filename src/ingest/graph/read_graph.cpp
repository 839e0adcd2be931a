#include "ingest/graph/read_graph.hpp"

#include "core/permutation.hpp"
#include "formats/table/column_names.hpp"
#include "ingest/graph/graph_rows.hpp"
#include "ingest/graph/link_horizon.hpp"
#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/links/link_events.hpp"
#include "ingest/graph/open_input.hpp"
#include "ingest/inspect/unmatched.hpp"
#include "ingest/schema/read_tables.hpp"

namespace graphkeel {
namespace {

Input open_with_rows(ReadContext& reader, const Source& source, Role role) {
  Input input = open_input(reader, source, role);
  if (input.table.sample.empty()) fail("{} has no rows.", input.table.name);
  return input;
}

void require_one_standard_input(const GraphSources& sources) {
  const auto reads = [](const Source& source) {
    const auto* path = std::get_if<std::filesystem::path>(&source);
    return path != nullptr && *path == "-" ? 1 : 0;
  };
  int readers = reads(sources.links);
  for (const auto* more : {&sources.attributes, &sources.labels, &sources.split, &sources.nodes})
    readers += *more ? reads(**more) : 0;
  if (readers > 1) fail<UsageError>("Only one input can be '-', standard input.");
}

/// Keeps the rows of the links with all their columns, and takes those of --link-label.
void keep_links(RowSource& table, ReadContext& reader, GraphRows& rows) {
  ReadOptions& options = reader.options;
  const Schema schema = options.bipartite ? Schema::two_sided() : Schema();
  EventTable& events = rows.events.emplace_back(
      link_events(Schema().relations[0].name, table, rows.links,
                  {schema.node_types.front(), schema.node_types.back()}, reader));
  if (reader.reading.layout.source == reader.reading.layout.target) {
    events.type = "event";
    events.kind = RowKind::events;
    events.references.pop_back();
    rows.links = {};
  }
  if (const auto column = mark_link_label(table, options))
    rows.dated = read_link_labels(table, *column, events, reader);
  // An option may name a column of either file.
  constexpr std::array kLists = {&ReadOptions::text,  &ReadOptions::categories,
                                 &ReadOptions::lists, &ReadOptions::numeric,
                                 &ReadOptions::dates, &ReadOptions::ignore};
  const ReadOptions all = options;
  for (const auto list : kLists)
    std::erase_if(options.*list,
                  [&](auto& name) { return is_digits(name) || !column_called(table, name); });
  if (!options.relation.empty()) options.categories.push_back(options.relation);
  read_link_columns(table, reader, events);
  const ReadOptions own = std::exchange(options, all);
  for (const auto list : kLists)
    std::erase_if(options.*list, [&](const auto& name) { return is_among(name, own.*list); });
}

/// Where both sides count from 1, --label-type tells that of the labels' ids.
void read_dated_labels(const Source& source, ReadContext& reader, GraphRows& rows) {
  ReadOptions& options = reader.options;
  RowSource table = open_with_rows(reader, source, Role::labels).table;
  for (const EventReference& end : rows.events[0].references) {
    const bool is_named =
        options.request.type.empty()
            ? column_called(table, end.column).has_value()
            : options.request.type == end.column || options.request.type == end.type;
    if (options.prefix_sides && is_named) options.node_type = end.type;
  }
  rows.dated = read_dated_rows(table, rows.events, reader);
  rows.labels.nodes = rows.dated.rows;
  options.node_type.clear();
}

/// Reads what the user gave, or else what came in one file with the links or the attributes.
void read_node_data(const GraphSources& sources, Input brought, ReadContext& reader,
                    GraphRows& rows) {
  const ReadOptions& options = reader.options;
  if (sources.attributes) {
    Input input = open_with_rows(reader, *sources.attributes, Role::attributes);
    brought.attributes = std::move(input.table);
    if (input.labels) brought.labels = std::move(input.labels);
  }
  if (options.request.is_dated()) {
    if (sources.split) fail<UsageError>("Dated labels and those of links take no --split.");
    if (sources.labels) read_dated_labels(*sources.labels, reader, rows);
    brought.labels.reset();
  } else if (!options.request.type.empty()) {
    fail<UsageError>("With one file of links, --label-type needs --horizon.");
  } else if (sources.labels) {
    brought.labels = open_with_rows(reader, *sources.labels, Role::labels).table;
    if (options.timed()) require_undated(*brought.labels);
  } else if (!options.label_column.empty() && brought.attributes) {
    brought.labels = brought.attributes;
  } else if (!options.label_column.empty()) {
    fail<UsageError>("--label-column needs --labels or --attributes.");
  }
  if (brought.labels) rows.labels = read_label_rows(*brought.labels, reader);
  if (!brought.labels && options.number_labels && !options.request.is_dated())
    fail<UsageError>("--label-kind needs --labels or --label-column.");

  if (brought.attributes) {
    // Labels among the attributes would give the answers away.
    RowSource& table = *brought.attributes;
    std::string left_out;
    if (is_among(rows.labels.column, table.header)) left_out = rows.labels.column;
    if (brought.labels && brought.labels->name == table.name && !options.label_column.empty()) {
      left_out = options.label_column;
    }
    if (!left_out.empty()) {
      table.remark(
          fmt::format("column {} holds the labels, so it is no attribute", excerpt(left_out)));
    }
    const RowSource whole = table;
    rows.attributes = read_attribute_rows(table, reader, left_out);
    rows.titles.read(whole, options.name_column, reader);
    if (sources.attributes && rows.attributes.names.size() == 0 && !rows.titles.has_column()) {
      reader.reading.warnings.push_back(table.name + " gives no attribute.");
    }
  } else if (!options.text.empty() || !options.categories.empty() || !options.lists.empty() ||
             !options.numeric.empty() || !options.dates.empty() || !options.ignore.empty()) {
    fail<UsageError>(
        "--text, --categories, --lists, --numeric, --dates and --ignore name columns of "
        "--attributes.");
  }
}

GraphRows read_rows(const GraphSources& sources, ReadContext& reader) {
  GraphRows rows;
  Input links = open_with_rows(reader, sources.links, Role::links);
  rows.links = read_link_rows(links.table, reader);
  if (reader.options.request.is_dated()) keep_links(links.table, reader, rows);
  links.table = {};  // frees the text
  rows.linked = reader.nodes.size();
  if (links.nodes) rows.nodes = read_node_rows(*links.nodes, reader);
  if (sources.nodes) {
    Input input = open_input(reader, *sources.nodes, Role::nodes);
    if (input.table.width == 0) fail("{} has no column.", input.table.name);
    const Array<Id> more = read_node_rows(input.table, reader);
    rows.nodes.insert(rows.nodes.end(), more.begin(), more.end());
    rows.titles.read(input.table, reader.options.name_column, reader);
  }
  read_node_data(sources, std::move(links), reader, rows);
  if (!reader.options.name_column.empty() && !rows.titles.has_column()) {
    fail<UsageError>("--name-column names a column of --attributes or --nodes, and neither has {}.",
                     excerpt(reader.options.name_column));
  }
  if (sources.split) {
    Input input = open_with_rows(reader, *sources.split, Role::split);
    rows.split = read_split_rows(input.table, reader);
  }
  return rows;
}

/// One relation for each name in the column, between the graph's one type or its two sides.
void merge_by_relation(const LinkRows& rows, std::span<const Id> place, ReadContext& reader,
                       GraphData& graph) {
  const IdPool::Sorted sorted = reader.relations.sorted();
  std::vector<LinkRows> parts = rows_by_relation(rows, sorted.names.size());
  std::vector<RelationRows> relations;
  Relation relation = graph.schema.relations[0];
  graph.schema.relations.clear();
  for (Id met : inverse_of(sorted.place)) {
    relation.name = reader.relations.names()[met];
    graph.schema.relations.push_back(relation);
    relations.push_back({std::move(parts[met]), reader.options});
  }
  merge_relations(std::move(relations), place, {}, reader, graph);
}

}  // namespace

GraphData read_graph(const GraphSources& sources, const Options& given, const Context& context) {
  if (is_schema(sources.links)) return read_tables(sources, given, context);
  Options options = given;
  const std::string horizon = take_link_horizon(options, sources.labels.has_value());
  ReadContext reader{ReadOptions(options), context};
  reader.options.first_links = true;
  require_one_standard_input(sources);
  GraphRows rows = read_rows(sources, reader);
  if (!reader.options.timed() && reader.options.date_order != "auto" &&
      rows.attributes.source.empty())
    fail<UsageError>("--date-order needs --time, or dates among the attributes.");

  auto [nodes, place] = reader.nodes.sorted();
  reader.nodes = {};
  GraphData graph{std::move(nodes)};
  note_unmatched(graph.nodes, mentions_of(rows, place), reader.reading);
  add_node_data(rows, place, reader, graph);
  if (reader.options.bipartite) assign_sides(rows.links.ends, place, reader, graph);
  graph.schema.relations[0].directed = reader.options.directed;
  if (reader.options.relation.empty()) {
    merge_links(std::move(rows.links), place, reader, graph);
  } else {
    merge_by_relation(rows.links, place, reader, graph);
  }
  if (const LabelRequest request = ReadOptions(options).request; request.is_dated()) {
    graph.events = std::move(rows.events);
    renumber_nodes(graph.events, place);
    add_dated_labels(std::move(rows.dated), request, place, reader.reading, graph);
  }
  finish_reading(reader, graph);
  set_link_horizon(horizon, graph);
  return graph;
}

}  // namespace graphkeel

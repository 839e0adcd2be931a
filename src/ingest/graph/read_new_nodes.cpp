// Nodes and events that join a graph after it was read.
#include <algorithm>
#include <set>
#include <utility>

#include "core/permutation.hpp"
#include "core/text.hpp"
#include "core/tokenizer.hpp"
#include "ingest/graph/event_times.hpp"
#include "ingest/graph/graph_rows.hpp"
#include "ingest/graph/links/read_links.hpp"
#include "ingest/graph/open_input.hpp"
#include "ingest/graph/read_attributes.hpp"
#include "ingest/graph/read_graph.hpp"
#include "ingest/graph/typed_rows.hpp"

namespace graphkeel {
namespace {

/// Leaves out what the inputs for new nodes say about old ones alone.
void drop_old_rows(const GraphData& old, LinkRows& link_rows, AttributeRows& attributes,
                   ReadReport& reading) {
  const auto drop = [](const auto& is_old, std::vector<Pair>& pairs, auto&... columns) {
    std::vector<Id> kept = all_ids(std::ssize(pairs));
    const auto dropped = std::erase_if(kept, [&](Id i) { return is_old(pairs[i]); });
    pairs = picked(pairs, kept);
    ((columns = columns.empty() ? columns : picked(columns, kept)), ...);
    return static_cast<Index>(dropped);
  };
  const Index links =
      drop([&](Pair ends) { return !old.timed() && ordered(ends).second < old.size(); },
           link_rows.ends, link_rows.weights, link_rows.relations);
  if (links > 0) {
    reading.warnings.push_back(
        fmt::format("Left out {} between nodes that the model has. To add such links, fit again "
                    "with --from.",
                    counted(links, "row")));
  }
  drop([&](Pair cell) { return cell.first < old.size(); }, attributes.cells, attributes.values);
  std::erase_if(attributes.nodes, [&](Id node) { return node >= old.size(); });
  if (!attributes.nodes.empty()) {
    reading.warnings.push_back(
        fmt::format("Left out the new attributes of {} that the model has: {}.",
                    counted(std::ssize(attributes.nodes), "node"),
                    excerpts(old.nodes.text_of(attributes.nodes))));
  }
}

/// Makes the options read new links as those of `old` were read.
void follow_old_links(const GraphData& old, ReadOptions& options) {
  if (!options.relation.empty() && !old.typed()) {
    fail<UsageError>("The model's links have no relations. Drop --relation, or fit again with it.");
  }
  if (options.directed && !old.oriented() && !old.typed()) {
    fail<UsageError>("The model's links have no direction. Drop --directed, or fit again with it.");
  }
  if (options.timed() && !old.timed()) {
    fail<UsageError>("The model's links have no times. Drop --time, or fit again with it.");
  }
  const ReadReport reading = reading_from_json(old.reading);
  options.known_tokenizer = reading.tokenizer;
  if (reading.tokenizer > kTokenizerVersion)
    fail("The model's way to read text needs a newer graphkeel.");
  options.prefix_sides = false;
  if (has_side_prefixes(old)) options.use_side_prefixes();
  options.known_cells = reading.cells;
  options.shared_texts = reading.shared_texts;
  options.drop_missing_ends |= reading.options.contains("drop-missing-ends");
  if (reading.options.contains("lists"))
    options.known_lists = split_list(reading.options.at("lists"));
  options.directed = old.directed();
  options.known_times = known_times(old);
  const bool found_elsewhere = reading.layout.source > 0 && !reading.options.contains("columns");
  if ((old.timed() || old.oriented() || found_elsewhere) && !old.heterogeneous())
    options.known_layout = reading.layout;
  if (old.timed()) {
    options.drop_negative |= reading.options.contains("drop-negative");
    if (options.decimal == "auto" && reading.options.contains("decimal")) {
      options.decimal = reading.options.at("decimal");
    }
  } else if (options.repeats == "auto" && reading.options.contains("repeats")) {
    options.repeats = reading.options.at("repeats");
  }
}

/// The columns that these attributes were coded from, which mark a header.
std::vector<std::string> coded_columns(const Names& attributes, bool typed) {
  std::set<std::string> columns;
  for (Id attribute = 0; attribute < attributes.size(); ++attribute) {
    const std::string_view name = attributes[attribute];
    const std::size_t mark = std::min(name.find(kCategoryMark), name.find(kWordMark));
    const std::size_t first = typed ? name.find(kColumnMark) + 1 : 0;
    if (mark != std::string_view::npos) columns.emplace(name.substr(first, mark - first));
  }
  return {columns.begin(), columns.end()};
}

void give_latest_time(const GraphData& old, LinkRows& rows, ReadContext& reader) {
  const double latest = reader.options.known_times->last;
  rows.times.assign(rows.ends.size(), latest);
  reader.reading.remarks.push_back(
      fmt::format("The new links have no column of times, so they get the model's latest, {}. "
                  "--time names one.",
                  time_text(old, latest)));
}

/// The events that `old` lacks. Each of its own accounts for one with the same ends and time.
LinkTable unseen_events(const LinkTable& old, const LinkTable& events, ReadReport& reading) {
  std::vector<Id> unseen;
  Index next = 0;
  for (Id row = 0; row < events.size();) {
    const auto key = events.key(row);
    Id end = row;
    while (end < events.size() && events.key(end) == key) ++end;
    while (next < old.size() && old.key(next) < key) ++next;
    Index old_end = next;
    while (old_end < old.size() && old.key(old_end) == key) ++old_end;
    // Ties ascend by weight, which tells the new ones among them.
    for (Index wanted = (end - row) - (old_end - next); row < end && wanted > 0; ++row) {
      while (next < old_end && old.weight(next) < events.weight(row)) ++next;
      if (next < old_end && old.weight(next) == events.weight(row)) {
        ++next;
      } else {
        unseen.push_back(row);
        --wanted;
      }
    }
    row = end;
  }
  if (const Index seen = events.size() - std::ssize(unseen); seen > 0) {
    reading.remarks.push_back(fmt::format("Of {}, the model has {} already.",
                                          counted(events.size(), "event"), with_commas(seen)));
  }
  return events.rows_at(unseen);
}

/// Reads the attributes of one type, whose new nodes it adds to `types`.
AttributeRows read_typed_attributes(RowSource& table, const GraphData& old, ReadContext& reader,
                                    std::vector<NodeType>& types) {
  ReadOptions& options = reader.options;
  const NodeType type = type_described(table, old);
  options.node_type = old.schema.node_types[type];
  for (std::string& column : options.known_lists)
    column = column.starts_with(options.column_prefix())
                 ? column.substr(options.column_prefix().size())
                 : "";
  AttributeRows rows = read_attribute_rows(table, reader, "", &old.attributes);
  types.resize(reader.nodes.size(), type);
  return rows;
}

void merge_typed_links(const GraphData& old, const LinkRows& rows, std::span<const Id> place,
                       ReadContext& reader, GraphData& graph) {
  std::vector<RelationRows> relations;
  for (LinkRows& part : rows_by_relation(rows, static_cast<Id>(old.schema.relations.size()))) {
    if (old.schema.relations[relations.size()].untimed) part.times.clear();
    relations.push_back({std::move(part), reader.options});
  }
  const std::optional<KnownTimes> times = known_times(old);
  merge_relations(std::move(relations), place, times ? std::optional(times->first) : std::nullopt,
                  reader, graph);
}

}  // namespace

GraphData read_new_nodes(const GraphData& old, const NewNodes& sources, const Options& options,
                         const Context& context) {
  ReadContext reader{ReadOptions(options), context, IdPool(old.nodes)};
  follow_old_links(old, reader.options);

  LinkRows links;
  AttributeRows attributes;
  attributes.names = IdPool(old.attributes.names);
  attributes.kinds = old.attributes.kinds;
  // Sides that no schema named are found as they were for the fit.
  const bool named_types = has_type_prefixes(old) && !reader.options.prefix_sides;
  const bool by_relation = old.typed() || named_types;
  std::vector<NodeType> types(old.size());
  for (Id node = 0; node < old.size(); ++node) types[node] = old.type_of(node);
  if (sources.links && by_relation) {
    links = read_typed_links(*sources.links, old, reader, types);
  } else if (sources.links) {
    Input input = open_input(reader, *sources.links, Role::links);
    links = read_link_rows(input.table, reader);
  }
  if (old.timed() && links.times.size() < links.ends.size()) give_latest_time(old, links, reader);
  if (sources.attributes) {
    reader.options.known_columns = coded_columns(old.attributes.names, named_types);
    if (named_types)  // the column of ids is often called as their type is
      std::ranges::copy(old.schema.node_types, std::back_inserter(reader.options.known_columns));
    Input input = open_input(reader, *sources.attributes, Role::attributes);
    attributes = named_types ? read_typed_attributes(input.table, old, reader, types)
                             : read_attribute_rows(input.table, reader, "", &old.attributes);
  }
  if (reader.nodes.size() == old.size() && !(old.timed() && sources.links)) {
    fail("The new attributes and links name no node that the model lacks.");
  }
  drop_old_rows(old, links, attributes, reader.reading);
  const std::vector<Pair> old_cells = old.attributes.values->cells();
  attributes.cells.insert(attributes.cells.end(), old_cells.begin(), old_cells.end());
  attributes.values.insert(attributes.values.end(), old.attributes.values->values.begin(),
                           old.attributes.values->values.end());
  const DenseBlock& old_block = old.attributes.dense;
  attributes.dense.attributes = old_block.attributes;
  attributes.dense.values.resize(std::max(attributes.dense.values.size(), old_block.values.size()));
  std::ranges::copy(old_block.values, attributes.dense.values.begin());

  auto [nodes, place] = reader.nodes.sorted();
  GraphData graph{.nodes = std::move(nodes),
                  .labels = old.labels,
                  .quantity = old.quantity,
                  .split = old.split,
                  .schema = old.schema,
                  .node_type = old.node_type,
                  .events = old.events,
                  .horizon = old.horizon,
                  .reading = old.reading,
                  .id_types = old.id_types};
  graph.attributes = build_attributes(std::move(attributes), place, graph.nodes);
  graph.labels.of_node.offsets.resize(graph.size() + 1, graph.labels.of_node.size());
  if (graph.has_quantity()) graph.quantity.resize(graph.size(), NAN);
  std::vector<double> node_times = old.node_times.copy();
  if (!node_times.empty()) node_times.resize(graph.size(), -INFINITY);
  graph.node_times = std::move(node_times);
  if (!graph.split.empty()) graph.split.resize(graph.size());
  if (old.bipartite() && !named_types) {
    assign_sides(links.ends, place, reader, graph);
  } else if (!old.node_type.empty()) {
    types.resize(graph.size());
    graph.node_type = picked(types, inverse_of(place));
  }
  if (by_relation) {
    merge_typed_links(old, links, place, reader, graph);
  } else {
    merge_links(std::move(links), place, reader, graph);
  }
  if (old.timed()) graph.links = unseen_events(old.links, graph.links, reader.reading);
  graph.links = joined(old.links, graph.links);
  ReadReport unheard;
  graph.loops = joined(old.loops, unseen_events(old.loops, graph.loops, unheard));
  reader.announce();
  return graph;
}

}  // namespace graphkeel

// Nodes that join a graph after it was read.
#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "io/graph/read_attributes.hpp"
#include "io/graph/read_graph.hpp"
#include "io/graph/read_links.hpp"
#include "io/graph/sides.hpp"
#include "io/table/open_input.hpp"

namespace graphkeel {
namespace {

/// Leaves out what the inputs for new nodes say about old ones alone.
void drop_old_rows(const GraphData& old, LinkRows& link_rows, AttributeRows& attributes,
                   ReadReport& reading) {
  const auto drop = [](std::vector<Pair>& pairs, std::vector<float>& values, const auto& is_old) {
    std::size_t kept = 0;
    for (std::size_t i = 0; i < pairs.size(); ++i) {
      if (is_old(pairs[i])) continue;
      if (!values.empty()) values[kept] = values[i];
      pairs[kept++] = pairs[i];
    }
    if (!values.empty()) values.resize(kept);
    const auto dropped = static_cast<Index>(pairs.size() - kept);
    pairs.resize(kept);
    return dropped;
  };
  const Index links = drop(link_rows.ends, link_rows.weights,
                           [&](Pair ends) { return ordered(ends).second < old.size(); });
  if (links > 0) {
    reading.warnings.push_back(
        fmt::format("Left out {} between nodes that the model has. To add such links, fit again "
                    "with --from.",
                    counted(links, "row")));
  }
  drop(attributes.cells, attributes.values, [&](Pair cell) { return cell.first < old.size(); });
  std::erase_if(attributes.nodes, [&](Id node) { return node >= old.size(); });
  if (!attributes.nodes.empty()) {
    reading.warnings.push_back(
        fmt::format("Left out the new attributes of {} that the model has: {}.",
                    counted(std::ssize(attributes.nodes), "node"),
                    excerpts(old.nodes.text_of(attributes.nodes))));
  }
}

}  // namespace

GraphData read_new_nodes(const GraphData& old, const NewNodes& sources, const Options& options,
                         const Context& context) {
  ReadContext reader{ReadOptions(options), context, IdPool(old.nodes)};
  reader.options.prefix_sides = has_side_prefixes(old);
  const auto old_options = reading_from_json(old.reading).options;
  if (reader.options.repeats == "auto" && old_options.contains("repeats")) {
    reader.options.repeats = old_options.at("repeats");
  }

  LinkRows links;
  AttributeRows attributes;
  attributes.names = IdPool(old.attributes.names);
  attributes.kinds = old.attributes.kinds;
  if (sources.links) {
    Input input = open_input(reader, *sources.links, Role::links);
    links = read_link_rows(input.sheet, reader);
  }
  if (sources.attributes) {
    Input input = open_input(reader, *sources.attributes, Role::attributes);
    attributes = read_attribute_rows(input.sheet, reader, "", &old.attributes);
  }
  if (reader.nodes.size() == old.size()) {
    fail("The new attributes and links name no node that the model lacks.");
  }
  drop_old_rows(old, links, attributes, reader.reading);
  const std::vector<Pair> old_cells = old.attributes.values->cells();
  attributes.cells.insert(attributes.cells.end(), old_cells.begin(), old_cells.end());
  attributes.values.insert(attributes.values.end(), old.attributes.values->values.begin(),
                           old.attributes.values->values.end());

  auto [nodes, place] = reader.nodes.sorted();
  GraphData graph{.nodes = std::move(nodes),
                  .labels = old.labels,
                  .split = old.split,
                  .schema = old.schema,
                  .node_type = old.node_type,
                  .reading = old.reading};
  graph.attributes = build_attributes(std::move(attributes), place, graph.nodes);
  graph.labels.of_node.offsets.resize(graph.size() + 1, graph.labels.of_node.size());
  if (!graph.split.empty()) graph.split.resize(graph.size());
  if (old.bipartite()) assign_sides(links.ends, place, reader, graph);
  merge_links(std::move(links), place, reader, graph);
  graph.links = joined(old.links, graph.links);
  reader.announce();
  return graph;
}

}  // namespace graphkeel

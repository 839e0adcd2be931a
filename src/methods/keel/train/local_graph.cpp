#include "methods/keel/train/local_graph.hpp"

#include <algorithm>

#include "core/permutation.hpp"

namespace graphkeel {

LocalGraph::LocalGraph(const GraphData& graph, std::span<const Id> order, const KeelInputs& inputs)
    : table_rows(graph.links.size()),
      attributes(graph.attributes.rows_at(order)),
      labels{graph.labels.names, graph.labels.of_node.rows_at(order), graph.labels.multi},
      table_inputs(inputs.table_inputs(graph.size()).rows_at(order)) {
  const std::vector<Id> place = inverse_of(order);
  std::vector<std::pair<Pair, Id>> renumbered;
  renumbered.reserve(graph.links.size());
  for (Id row : graph.link_rows()) {
    const auto [a, b] = graph.links.ends[row];
    renumbered.emplace_back(ordered({place[a], place[b]}), row);
  }
  std::ranges::sort(renumbered);
  links.resize(renumbered.size());
  link_rows.resize(renumbered.size());
  for (std::size_t k = 0; k < renumbered.size(); ++k)
    std::tie(links[k], link_rows[k]) = renumbered[k];
  strengths = picked(inputs.link_strengths(graph), link_rows);
  if (graph.bipartite()) sides = picked(sides_of(graph), order);
}

}  // namespace graphkeel

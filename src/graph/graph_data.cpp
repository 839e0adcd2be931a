#include "graph/graph_data.hpp"

#include <algorithm>
#include <numeric>

namespace graphkeel {

Csr adjacency(const GraphData& graph, std::span<const float> link_values) {
  Csr matrix;
  matrix.cols = graph.size();
  matrix.offsets.assign(graph.size() + 1, 0);
  for (const auto [a, b] : graph.links) {
    ++matrix.offsets[a + 1];
    ++matrix.offsets[b + 1];
  }
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  matrix.columns.resize(2 * graph.links.size());
  matrix.values.resize(2 * graph.links.size());
  // Links ascend, so each row fills in ascending order.
  std::vector<Index> next = matrix.offsets;
  for (Index link = 0; link < graph.link_count(); ++link) {
    const auto [a, b] = graph.links[link];
    matrix.values[next[a]] = matrix.values[next[b]] = link_values.empty() ? 1 : link_values[link];
    matrix.columns[next[a]++] = b;
    matrix.columns[next[b]++] = a;
  }
  return matrix;
}

std::vector<Id> sources_then_targets(const GraphData& graph) {
  std::vector<Id> nodes = all_ids(graph.size());
  if (graph.bipartite())
    std::stable_partition(nodes.begin(), nodes.end(),
                          [&](Id node) { return graph.side[node] == 0; });
  return nodes;
}

}  // namespace graphkeel

#include "embed/keel/train/local_graph.hpp"

#include <algorithm>
#include <numeric>

#include "core/permutation.hpp"

namespace graphkeel {

LocalGraph local_graph(const GraphData& graph, std::span<const Id> order,
                       const KeelInputs& inputs) {
  LocalGraph local{
      .nodes = {order.begin(), order.end()},
      .table_rows = graph.links.size(),
      .attributes = graph.attributes.rows_at(order),
      .labels = {graph.labels.names, graph.labels.of_node.rows_at(order), graph.labels.multi},
      .table_inputs = inputs.table_inputs(graph.size()).rows_at(order)};
  const Array<Id> place = inverse_of(order);
  const auto renumbered = [&](Id row) {
    const auto [a, b] = graph.links.ends[row];
    return ordered({place[a], place[b]});
  };
  // Sorted by counting the first ends, and then each node's few links on their own.
  const Array<Id> rows = graph.link_rows();
  Array<Index> next(graph.size() + 1);
  for (Id row : rows) ++next[renumbered(row).first + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  Array<Pair> others;  // the second end, and the row
  others.resize(rows.size());
  for (Id row : rows) {
    const auto [a, b] = renumbered(row);
    others[next[a]++] = {b, row};
  }
  local.links.reserve(rows.size());
  local.link_rows.reserve(rows.size());
  for (Id node = 0; node < graph.size(); ++node) {
    const std::span own(others.begin() + std::ssize(local.links), others.begin() + next[node]);
    std::ranges::sort(own);
    for (const auto [other, row] : own) {
      local.links.push_back({node, other});
      local.link_rows.push_back(row);
    }
  }
  local.strengths = picked(inputs.link_strengths(graph), local.link_rows);
  if (graph.bipartite()) local.sides = picked(sides_of(graph), order);
  return local;
}

}  // namespace graphkeel

#include "embed/keel/train/local_graph.hpp"

#include <algorithm>
#include <numeric>

#include "core/permutation.hpp"

namespace graphkeel {
namespace {

/// Fills `links` and `link_rows`.
void renumber_links(const GraphData& graph, LocalGraph& local, const Context& context) {
  const Array<Id> place = inverse_of(local.nodes);
  const Array<Id> rows = graph.link_rows();
  local.links.resize(rows.size());
  context.for_each(std::ssize(rows), 16384, [&](Index k) {
    const auto [a, b] = graph.links.ends[rows[k]];
    local.links[k] = ordered({place[a], place[b]});
  });
  // Sorted by counting the first ends, and then each node's few links on their own.
  Array<Index> next(graph.size() + 1);
  for (const Pair link : local.links) ++next[link.first + 1];
  std::partial_sum(next.begin(), next.end(), next.begin());
  Array<Pair> others(rows.size());  // the second end, and the row
  for (std::size_t k = 0; k < rows.size(); ++k)
    others[next[local.links[k].first]++] = {local.links[k].second, rows[k]};
  local.link_rows.resize(rows.size());
  context.for_each(graph.size(), 1024, [&](Index node) {
    const Index first = node > 0 ? next[node - 1] : 0;
    std::sort(others.begin() + first, others.begin() + next[node]);
    for (Index k = first; k < next[node]; ++k) {
      local.links[k] = {static_cast<Id>(node), others[k].first};
      local.link_rows[k] = others[k].second;
    }
  });
}

}  // namespace

LocalGraph local_graph(const GraphData& graph, std::span<const Id> order, const KeelInputs& inputs,
                       const Context& context) {
  LocalGraph local{.nodes = {order.begin(), order.end()}, .table_rows = graph.links.size()};
  context.beside(
      [&] {
        renumber_links(graph, local, context);
        local.strengths = picked(inputs.link_strengths(graph), local.link_rows);
      },
      [&] {
        local.attributes = graph.attributes.rows_at(order);
        local.labels = {graph.labels.names, graph.labels.of_node.rows_at(order),
                        graph.labels.multi};
        local.table_inputs = inputs.table_inputs(graph.size()).rows_at(order);
        if (graph.bipartite()) local.sides = picked(sides_of(graph), order);
      });
  return local;
}

}  // namespace graphkeel

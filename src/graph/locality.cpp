#include "graph/locality.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace graphkeel {
namespace {

/// Label propagation: each node joins the commonest group among its neighbours that has room.
Array<Id> small_groups(const Csr& neighbours, Index piece) {
  // A group's vectors fit a second-level cache: 256 nodes. As all of them come to overflow the
  // third level, groups grow to fit that one, 8,192 nodes, and take more rounds to form.
  constexpr double kNodesInCache = 32768;
  const double overflow = std::clamp(neighbours.rows() / kNodesInCache - 1, 0.0, 1.0);
  const Index rounds = std::llround(4 + 4 * overflow);
  const Index cached = std::llround(256 * std::pow(32, overflow));
  const Index largest_group = piece > 0 ? std::clamp<Index>(piece, 2, cached) : cached;
  Array<Id> group = all_ids(neighbours.rows());
  Array<Id> sizes(group.size(), 1);
  Array<Id> votes(group.size());
  for (int round = 0; round < rounds; ++round) {
    for (Id node = 0; node < neighbours.rows(); ++node) {
      if (node + 2 < neighbours.rows()) {
        for (Id soon : neighbours.row(node + 2)) __builtin_prefetch(&group[soon]);
      }
      Id best = group[node];
      --sizes[best];
      for (Id other : neighbours.row(node)) {
        const Id offered = group[other];
        if (++votes[offered] > votes[best] && sizes[offered] < largest_group) best = offered;
      }
      for (Id other : neighbours.row(node)) votes[group[other]] = 0;
      group[node] = best;
      ++sizes[best];
    }
  }
  return group;
}

}  // namespace

Array<Id> local_order(const GraphData& graph, Index piece) {
  const Csr neighbours = adjacency(graph);
  const Array<Id> group = small_groups(neighbours, piece);
  Array<Pair> memberships;
  for (Id node = 0; node < graph.size(); ++node) memberships.push_back({group[node], node});
  const Csr members = Csr::from_cells(graph.size(), graph.size(), memberships);

  // The next group is the one with the most links, as a share of its own, to those already placed.
  Array<Id> order;
  Array<bool> placed(group.size());
  Array<float> pull(group.size());
  std::priority_queue<std::pair<float, Id>> waiting;
  for (Id start = 0; start < graph.size(); ++start) {
    waiting.emplace(0, start);
    while (!waiting.empty()) {
      const Id next = waiting.top().second;
      waiting.pop();
      if (placed[next]) continue;
      placed[next] = true;
      for (Id node : members.row(next)) {
        order.push_back(node);
        for (Id other : neighbours.row(node)) {
          const Id beside = group[other];
          if (placed[beside]) continue;
          const float before = pull[beside];
          pull[beside] += 1 / static_cast<float>(members.count(beside) * neighbours.count(other));
          // Queued again only when its pull has doubled, which keeps the queue short.
          if (std::ilogb(pull[beside]) > std::ilogb(before)) waiting.emplace(pull[beside], beside);
        }
      }
    }
  }
  return order;
}

}  // namespace graphkeel

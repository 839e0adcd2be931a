#include "graph/locality.hpp"

#include <algorithm>
#include <cmath>
#include <queue>
#include <utility>

namespace graphkeel {
namespace {

/// Label propagation: each node joins the commonest group among its neighbours that has room.
Array<Id> small_groups(const Csr& neighbours, Index piece, const Context& context) {
  // A group's vectors fit a second-level cache: 256 nodes. As all of them come to overflow the
  // third level, groups grow to fit that one, 8,192 nodes, and take more rounds to form.
  constexpr double kNodesInCache = 32768;
  const double overflow = std::clamp(neighbours.rows() / kNodesInCache - 1, 0.0, 1.0);
  const Index rounds = std::llround(4 + 4 * overflow);
  const Index cached = std::llround(256 * std::pow(32, overflow));
  const Index largest_group = piece > 0 ? std::clamp<Index>(piece, 2, cached) : cached;
  const Index n = neighbours.rows();
  Array<Id> group = all_ids(n);
  Array<Id> sizes(n, 1);
  const auto choice_of = [&](Index node, Id* votes) {
    if (node + 2 < n) {
      for (Id soon : neighbours.row(node + 2)) __builtin_prefetch(&group[soon]);
    }
    Id best = group[node];
    for (Id other : neighbours.row(node)) {
      const Id offered = group[other];
      if (++votes[offered] > votes[best] &&
          (offered == group[node] || sizes[offered] < largest_group))
        best = offered;
    }
    for (Id other : neighbours.row(node)) votes[group[other]] = 0;
    return best;
  };
  const auto move = [&](Index node, Id to) {
    if (sizes[to] >= largest_group) return;
    --sizes[std::exchange(group[node], to)];
    ++sizes[to];
  };
  // In a large graph, the nodes of a small block choose side by side, and then all move.
  const Index block = overflow < 1 ? 0 : n / 64;
  const Index grain = chunk_count(block, std::min(context.threads(), 16));
  Array<Id> votes(n * (block > 0 ? chunk_count(block, grain) : 1));
  Array<Id> choices(block);
  for (int round = 0; round < rounds; ++round) {
    for (Index node = 0; node < n && block == 0; ++node) move(node, choice_of(node, votes.data()));
    for (Index first = 0; first < n && block > 0; first += block) {
      const Index count = std::min(block, n - first);
      context.for_chunks(count, grain, [&](Index begin, Index end) {
        for (Index k = begin; k < end; ++k)
          choices[k] = choice_of(first + k, &votes[begin / grain * n]);
      });
      for (Index k = 0; k < count; ++k) move(first + k, choices[k]);
    }
  }
  return group;
}

}  // namespace

Array<Id> local_order(const GraphData& graph, const Context& context, Index piece) {
  const Csr neighbours = adjacency(graph, {}, context);
  const Array<Id> group = small_groups(neighbours, piece, context);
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
      const std::span<const Id> own = members.row(next);
      for (std::size_t k = 0; k < own.size(); ++k) {
        if (k + 4 < own.size()) __builtin_prefetch(neighbours.row(own[k + 4]).data());
        const Id node = order.emplace_back(own[k]);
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

#include "embed/walks/walker.hpp"

#include <algorithm>
#include <numeric>

#include "device/functors/walks/walk_items.hpp"

namespace graphkeel {
namespace {

Csr with_running_sums(Csr links) {
  for (Index i = 0; i < links.rows(); ++i) {
    const auto first = links.values.begin() + links.offsets[i];
    std::partial_sum(first, first + links.count(i), first);
  }
  return links;
}

}  // namespace

Walker::Walker(Backend& backend, const GraphData& graph, const WalkRule& rule)
    : backend_(backend),
      rule_(rule),
      links_(backend, with_running_sums(adjacency(graph, graph.links.weights))),
      visits_(graph.size()) {
  rule_.weighted = rule.weighted && !graph.links.weights.empty();
  for (Index link = 0; link < graph.link_count(); ++link) {
    for (Id end : {graph.links.ends[link].first, graph.links.ends[link].second})
      visits_[end] += rule_.weighted ? graph.links.weights[link] : 1;
  }
  for (Id node = 0; node < graph.size(); ++node) {
    if (visits_[node] > 0) starts_.push_back(node);
  }
}

void Walker::walk(const Id* starts, Index count, const CounterRng& rng, Id* walks) const {
  const float top = std::max({1 / rule_.p, 1.0F, 1 / rule_.q});
  backend_.for_items(count, DrawWalks{rng, links_.view(), rule_.weighted, 1 / rule_.p / top,
                                      1 / top, 1 / rule_.q / top, starts, rule_.length, walks});
}

}  // namespace graphkeel

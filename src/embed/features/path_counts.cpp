#include "embed/features/path_counts.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <utility>

#include "core/lanes.hpp"
#include "core/random.hpp"

namespace graphkeel {
namespace {

/// As one vector instruction: this is the inner loop of every walk.
inline void operator+=(Paths& sum, const Paths& more) {
  sum = std::bit_cast<Paths>(std::bit_cast<Lanes>(sum) + std::bit_cast<Lanes>(more));
}

}  // namespace

PathCounts::PathCounts(Csr neighbours, const PathConfig& config)
    : neighbours_(std::move(neighbours)), through_(neighbours_.rows()) {
  const CounterRng rng{0, stream_key("hub walks")};
  for (Id node = 0; node < neighbours_.rows(); ++node) {
    const auto degree = static_cast<float>(neighbours_.count(node));
    through_[node] = {1 / std::max(degree, 1.0F), 1 / std::log(std::max(degree, 2.0F))};
    for (Id other : config.three_hops ? neighbours_.row(node) : std::span<const Id>()) {
      const auto other_degree = static_cast<float>(neighbours_.count(other));
      const float value = 1 / std::sqrt(degree * other_degree);
      const float chance = static_cast<float>(config.hub_degree) / std::max(degree, other_degree);
      // The draw belongs to the link, so both ends of a walk agree on it.
      const Pair link = ordered({node, other});
      if (chance >= 1) {
        middles_.add(other, value);
      } else if (to_unit(rng(Index{link.first} << 32 | link.second).v[0]) < chance) {
        hub_middles_.add(other, value / chance);
      }
    }
    middles_.end_row();
    hub_middles_.end_row();
  }
}

template <class Offered>
void PathCounts::walk_from(std::span<const Id> neighbours, const Offered& offered) const {
  for (Id first : neighbours) {
    offered(first) += through_[first];
    for (Index at = middles_.offsets[first]; at < middles_.offsets[first + 1]; ++at)
      offered(middles_.columns[at]).three_hop += middles_.values[at];
    for (Index at = hub_middles_.offsets[first]; at < hub_middles_.offsets[first + 1]; ++at)
      offered(hub_middles_.columns[at]).three_hop_hubs += hub_middles_.values[at];
  }
}

Paths PathCounts::between(Pair pair) const {
  // Mark the neighbours of one end, and walk two steps from the other, which has fewer.
  auto [near, far] = ordered(pair);
  if (neighbours_.count(near) > neighbours_.count(far)) std::swap(near, far);
  thread_local std::vector<float> zeros;
  zeros.resize(std::max(zeros.size(), through_.size()));
  float* marks = zeros.data();
  const auto marked_sum = [&](const Csr& middles, Id first) {
    float sum = 0;
    for (Index at = middles.offsets[first]; at < middles.offsets[first + 1]; ++at)
      sum += marks[middles.columns[at]] * middles.values[at];
    return sum;
  };
  for (Id node : neighbours_.row(far)) marks[node] = 1;
  Paths paths;
  for (Id first : neighbours_.row(near)) {
    if (marks[first] != 0) paths += through_[first];
    paths.three_hop += marked_sum(middles_, first);
    paths.three_hop_hubs += marked_sum(hub_middles_, first);
  }
  for (Id node : neighbours_.row(far)) marks[node] = 0;
  return paths;
}

void PathCounts::between(std::span<const Pair> pairs, std::span<Paths> paths,
                         const RowPatch* new_nodes) const {
  const PatchedRows ends(neighbours_, new_nodes);
  // The bits, which fit the cache, say where anything is offered. All are zero between calls.
  thread_local std::vector<Paths> own_offered;
  thread_local std::vector<bool> own_offers;
  std::vector<Paths>& offered = own_offered;
  std::vector<bool>& offers = own_offers;
  offered.resize(std::max(offered.size(), through_.size()));
  offers.resize(offered.size());
  Array<Id> marked;
  walk_from(ends.row(pairs[0].first), [&](Id node) -> Paths& {
    if (!offers[node]) marked.push_back(node);
    offers[node] = true;
    return offered[node];
  });
  // Where much is offered, adding zeros is quicker than a branch that cannot be predicted.
  const bool dense = 16 * marked.size() > through_.size();
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    if (p + 2 < pairs.size()) __builtin_prefetch(ends.row(pairs[p + 2].second).data());
    Paths sum;
    for (Id middle : ends.row(pairs[p].second)) {
      if (dense || offers[middle]) sum += offered[middle];
    }
    paths[p] = sum;
  }
  for (Id node : marked) {
    offered[node] = {};
    offers[node] = false;
  }
}

void PathCounts::add_from(Id source, std::span<Paths> paths) const {
  thread_local std::vector<Paths> own_offered;  // all zero between calls
  std::vector<Paths>& offered = own_offered;
  offered.resize(std::max(offered.size(), through_.size()));
  Array<Id> marked;
  walk_from(neighbours_.row(source), [&](Id node) -> Paths& {
    if (!offered[node].any()) marked.push_back(node);
    return offered[node];
  });
  for (Id middle : marked) {
    const Paths offer = std::exchange(offered[middle], {});
    for (Id target : neighbours_.row(middle)) paths[target] += offer;
  }
}

}  // namespace graphkeel

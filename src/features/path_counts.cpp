#include "features/path_counts.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace graphkeel {

PathCounts::PathCounts(Csr neighbours) : neighbours_(std::move(neighbours)) {
  constexpr Index kLargestPassable = 128;
  passable_ = neighbours_.filtered(
      [&](Pair link, Index) { return neighbours_.count(link.second) <= kLargestPassable; });
  for (Index at = 0; at < passable_.size(); ++at) {
    passable_.values[at] =
        1 / std::sqrt(static_cast<float>(neighbours_.count(passable_.columns[at])));
  }
  through_.resize(neighbours_.rows());
  for (Id node = 0; node < neighbours_.rows(); ++node) {
    const auto degree = static_cast<float>(neighbours_.count(node));
    through_[node] = {1 / std::max(degree, 1.0F), 1 / std::log(std::max(degree, 2.0F))};
  }
}

Paths PathCounts::between(Pair pair) const {
  Paths paths;
  for_shared(neighbours_.row(pair.first), neighbours_.row(pair.second), [&](Id shared, auto, auto) {
    paths.allocation += through_[shared].allocation;
    paths.adamic_adar += through_[shared].adamic_adar;
  });

  // Mark the neighbours of one end, and walk two steps from the other, which has fewer.
  auto [near, far] = ordered(pair);
  if (passable_.count(near) > passable_.count(far)) std::swap(near, far);
  thread_local std::vector<float> zeros;
  zeros.resize(std::max(zeros.size(), through_.size()));
  float* marks = zeros.data();
  for (Index at = passable_.offsets[far]; at < passable_.offsets[far + 1]; ++at)
    marks[passable_.columns[at]] = passable_.values[at];
  for (Index at = passable_.offsets[near]; at < passable_.offsets[near + 1]; ++at) {
    float reached = 0;
    for (Id second : passable_.row(passable_.columns[at])) reached += marks[second];
    paths.three_hop += passable_.values[at] * reached;
  }
  for (Id marked : passable_.row(far)) marks[marked] = 0;
  return paths;
}

void PathCounts::between(std::span<const Pair> pairs, std::span<Paths> paths) const {
  const Id source = pairs[0].first;
  // What a node adds to the paths of its neighbours. The bits, which fit the cache, say where that
  // is anything. All are zero between calls.
  thread_local std::vector<Paths> offered;
  thread_local std::vector<bool> offers;
  offered.resize(std::max(offered.size(), through_.size()));
  offers.resize(offered.size());
  std::vector<Id> marked;
  const auto mark = [&](Id node) -> Paths& {
    if (!offers[node]) marked.push_back(node);
    offers[node] = true;
    return offered[node];
  };
  for (Id shared : neighbours_.row(source)) mark(shared) = through_[shared];
  for (Index at = passable_.offsets[source]; at < passable_.offsets[source + 1]; ++at) {
    const Id first = passable_.columns[at];
    for (Index k = passable_.offsets[first]; k < passable_.offsets[first + 1]; ++k)
      mark(passable_.columns[k]).three_hop += passable_.values[at] * passable_.values[k];
  }
  const std::vector<bool>& bits = offers;
  for (std::size_t p = 0; p < pairs.size(); ++p) {
    if (p + 2 < pairs.size()) __builtin_prefetch(neighbours_.row(pairs[p + 2].second).data());
    paths[p] = {};
    for (Id middle : neighbours_.row(pairs[p].second)) {
      if (!bits[middle]) continue;
      paths[p].allocation += offered[middle].allocation;
      paths[p].adamic_adar += offered[middle].adamic_adar;
      paths[p].three_hop += offered[middle].three_hop;
    }
  }
  for (Id node : marked) {
    offered[node] = {};
    offers[node] = false;
  }
}

void PathCounts::add_from(Id source, std::span<Paths> paths) const {
  for (Id shared : neighbours_.row(source)) {
    for (Id target : neighbours_.row(shared)) {
      paths[target].allocation += through_[shared].allocation;
      paths[target].adamic_adar += through_[shared].adamic_adar;
    }
  }
  std::vector<float> reached(paths.size());
  for (Index at = passable_.offsets[source]; at < passable_.offsets[source + 1]; ++at) {
    const Id first = passable_.columns[at];
    for (Index k = passable_.offsets[first]; k < passable_.offsets[first + 1]; ++k) {
      reached[passable_.columns[k]] += passable_.values[at] * passable_.values[k];
    }
  }
  for (Id second = 0; second < neighbours_.rows(); ++second) {
    if (reached[second] == 0) continue;
    for (Id target : neighbours_.row(second)) paths[target].three_hop += reached[second];
  }
}

}  // namespace graphkeel

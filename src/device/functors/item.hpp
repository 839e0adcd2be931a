// An "item" functor does the work for one link, sample or node, and a "cell" functor for one cell
// of a matrix. It holds device pointers, writes only what belongs to its item, and runs under the
// backend's generic loop.
#pragma once

#include "core/types.hpp"

namespace graphkeel {

/// What an item adds to the totals of its loop.
struct ItemSums {
  float loss = 0;
  float d_scale = 0;
  float d_bias = 0;
};

/// An item that works along a row takes (item, warp). On a GPU it then runs on all the lanes of a
/// warp, which stride along the row and meet only in sum() and max(); its ItemSums are added over
/// them. On the CPU, this is the warp.
struct OneLane {
  static constexpr Index lane = 0;
  static constexpr Index width = 1;

  static float sum(float value) { return value; }
  static float max(float value) { return value; }
};

template <class Functor>
concept TakesWarp = requires(const Functor& functor) {
  functor(Index{0}, OneLane());
};

/// The nodes that the ends of a pair are drawn from: both from all, or one from each side.
struct NodePools {
  const Id* nodes = nullptr;  // sources, then targets
  Index count = 0;
  Index sources = 0;  // 0 unless the graph is bipartite

  GK_HOST_DEVICE Index size(int end) const {
    if (sources == 0) return count;
    return end == 0 ? sources : count - sources;
  }
  GK_HOST_DEVICE Id at(int end, Index position) const { return nodes[end * sources + position]; }
};

}  // namespace graphkeel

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

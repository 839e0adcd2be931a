// Random walks, and the skip-gram samples along them.
#pragma once

#include "device/functors/decoder_items.hpp"

namespace graphkeel {

/// Walk k starts at starts[k], which must have a link, and is keyed by that node. A step back
/// weighs `back`, one to a neighbour of the last node `stay`, and any other `away`; the largest of
/// the three is 1. Steps are drawn by rejection, so there is no table for each link.
struct DrawWalks {
  CounterRng rng;
  SparseView links;  // if `weighted`, the values are running sums within a row
  bool weighted;
  float back;
  float stay;
  float away;
  const Id* starts;
  Index length;
  Id* walks;

  GK_HOST_DEVICE Id neighbour(Id node, std::uint32_t word) const {
    const Index first = links.begin[node];
    const Index last = links.end[node];
    if (!weighted) return links.columns[first + to_below(word, last - first)];
    const float mark = to_unit(word) * links.values[last - 1];
    return links.columns[first_above(links.values, first, last, mark)];
  }

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index k, const Warp& warp) const {
    constexpr Index kMaxTries = 256;
    if (warp.lane != 0) return {};  // a warp each, so that no walk waits for the tries of another
    Id* walk = walks + k * length;
    walk[0] = starts[k];
    const bool plain = back == 1 && stay == 1 && away == 1;
    for (Index t = 1; t < length; ++t) {
      for (Index tries = 0; tries < kMaxTries; ++tries) {
        const auto words = rng((walk[0] * length + t) * kMaxTries + tries);
        const Id next = walk[t] = neighbour(walk[t - 1], words.v[0]);
        if (plain || t == 1) break;
        const Id before = walk[t - 2];
        const float chance = next == before ? back : (row_has(links, before, next) ? stay : away);
        if (to_unit(words.v[1]) < chance) break;
      }
    }
    return {};
  }
};

/// A noise node for each position of each walk.
struct DrawNoise {
  CounterRng rng;
  const Index* ends;  // the running sum of the nodes' chances, in units of 2^-32
  Index nodes;
  const Id* walks;
  Index length;
  Id* noise;

  GK_HOST_DEVICE ItemSums operator()(Index position) const {
    const Index t = position % length;
    const Index word = rng(walks[position - t] * length + t).v[0];
    noise[position] = static_cast<Id>(first_above(ends, 0, nodes, word));
    return {};
  }
};

/// The targets of one position: the nodes within its window, and the next few of its walk's noise
/// nodes. Those are shared along the walk, which keeps their vectors in the cache, and weigh as
/// much as fresh ones for each context would.
struct ListContexts {
  CounterRng rng;
  const Id* walks;
  const Id* noise;
  Index length;
  Index window;
  bool shrink;  // as in word2vec, the window is drawn from 1 to `window`
  Index negatives;
  Slots slots;

  GK_HOST_DEVICE ItemSums operator()(Index position) const {
    const Index t = position % length;
    const Index start = position - t;
    const Index reach = shrink ? 1 + to_below(rng(walks[start] * length + t).v[0], window) : window;
    Index slot = slots.begin[position] = position * slots.stride;
    for (Index u = t < reach ? 0 : t - reach; u <= t + reach && u < length; ++u) {
      if (u == t) continue;
      slots.columns[slot] = walks[start + u];
      slots.masses[slot++] = 1;
    }
    const auto contexts = static_cast<float>(slot - slots.begin[position]);
    for (Index r = 0, u = t; r < negatives; ++r, u = u + 1 < length ? u + 1 : 0) {
      slots.columns[slot] = noise[start + u];
      slots.masses[slot++] = -contexts;
    }
    slots.end[position] = slot;
    for (; slot < (position + 1) * slots.stride; ++slot) slots.masses[slot] = 0;
    return {};
  }
};

}  // namespace graphkeel

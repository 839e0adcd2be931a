// Recovering hidden attribute entries from a sample of them, where a cell scores
// scale * <z_node, w_attribute> + b_attribute.
#pragma once

#include "core/random.hpp"
#include "math/item.hpp"
#include "math/losses.hpp"

namespace graphkeel {

/// Sample s fills cell 2s with a hidden entry and, unless that is a number to predict, cell 2s + 1
/// with a random attribute of the same node. Samples go through the entries in order, which keeps
/// a node's vector in the cache.
struct DrawCells {
  CounterRng rng;
  Index samples;
  Index entry_count;
  const Pair* entries;
  const float* shown;           // an entry each: 0 while it is hidden
  const float* own_shown;       // a node each: 0 while its free vector is hidden; may be null
  const std::uint8_t* numeric;  // an attribute each
  const float* entry_targets;   // an entry each, if any attribute is numeric
  const Id* flags;              // the attributes that are not numeric
  Index flag_count;
  Pair* cells;
  float* targets;  // a sample each
  /// Above 0, the entries are the cells of the dense block, and their targets its coded values.
  Index dense_width = 0;
  const Id* dense_attributes = nullptr;

  GK_HOST_DEVICE ItemSums operator()(Index s) const {
    const auto words = rng(s);
    Index entry = (s * entry_count + to_below(words.v[0], entry_count)) / samples;
    for (int tries = 0; shown[entry] != 0 && tries < 8; ++tries) {
      entry = entry + 1 < entry_count ? entry + 1 : 0;
    }
    const Pair cell = dense_width == 0 ? entries[entry]
                                       : Pair{static_cast<Id>(entry / dense_width),
                                              dense_attributes[entry % dense_width]};
    cells[2 * s] = cells[2 * s + 1] = Pair{};
    // A free vector would learn its node's entries by heart, noise and all.
    if (shown[entry] != 0 || (own_shown != nullptr && own_shown[cell.first] != 0)) return {};
    if (dense_width > 0 && entry_targets[entry] == 0) return {};  // unknown
    cells[2 * s] = cell;
    if (dense_width > 0) {
      targets[s] = entry_targets[entry] * sqrtf(static_cast<float>(dense_width));
    } else if (numeric[cell.second] != 0) {
      targets[s] = entry_targets[entry];
    } else {
      cells[2 * s + 1] = {cell.first, flags[to_below(words.v[1], flag_count)]};
    }
    return {};
  }
};

struct CellLoss {
  float weight;
  float scale;
  const float* biases;
  const std::uint8_t* numeric;
  const Pair* cells;
  const float* targets;
  float* dots;  // in: the inner products; out: the loss's derivatives by them
  float* d_scores;

  GK_HOST_DEVICE ItemSums operator()(Index i) const {
    const Pair cell = cells[i];
    if (cell.first == kNone) return {};
    const float score = scale * dots[i] + biases[cell.second];
    const float sign = i % 2 == 0 ? 1 : -1;
    const LossValue term = numeric[cell.second] != 0 ? HuberLoss()(score - targets[i / 2])
                                                     : LogisticLoss()(sign * score);
    d_scores[i] = weight * sign * term.grad;
    dots[i] = scale * d_scores[i];
    return {weight * term.value};
  }
};

}  // namespace graphkeel

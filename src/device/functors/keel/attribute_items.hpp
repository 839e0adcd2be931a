// Recovering hidden attribute entries from a sample of them, where a cell scores
// scale * <z_node, w_attribute> + b_attribute.
#pragma once

#include "core/random.hpp"
#include "device/functors/item.hpp"
#include "device/functors/losses.hpp"

namespace graphkeel {

constexpr float kSkippedCell = 0;
constexpr float kFlagCell = 1;
constexpr float kNumberCell = 2;

/// Sample s fills cell 2s with a hidden entry and, unless that is a number to predict, cell 2s + 1
/// with a random attribute of the same node. Samples go through the entries in order, which keeps
/// a node's vector in the cache.
struct DrawCells {
  HashRng rng;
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
  float* targets;  // a cell each: its number, or else 1 or -1
  float* kinds;    // a cell each
  /// Above 0, the entries are the cells of the dense block, and their targets its coded values.
  Index dense_width = 0;
  const Id* dense_attributes = nullptr;

  GK_HOST_DEVICE ItemSums operator()(Index s) const {
    const double step = static_cast<double>(entry_count) / static_cast<double>(samples);
    auto entry = static_cast<Index>((static_cast<double>(s) + 0.999 * to_unit(rng(2 * s))) * step);
    for (int tries = 0; shown[entry] != 0 && tries < 8; ++tries) {
      entry = entry + 1 < entry_count ? entry + 1 : 0;
    }
    const Pair cell = dense_width == 0 ? entries[entry]
                                       : Pair{static_cast<Id>(entry / dense_width),
                                              dense_attributes[entry % dense_width]};
    cells[2 * s] = cells[2 * s + 1] = Pair{kNone, 0};
    kinds[2 * s] = kinds[2 * s + 1] = kSkippedCell;
    // A free vector would learn its node's entries by heart, noise and all.
    if (shown[entry] != 0 || (own_shown != nullptr && own_shown[cell.first] != 0)) return {};
    if (dense_width > 0 && entry_targets[entry] == 0) return {};  // unknown
    cells[2 * s] = cell;
    kinds[2 * s] = kNumberCell;
    if (dense_width > 0) {
      targets[2 * s] = entry_targets[entry] * sqrtf(static_cast<float>(dense_width));
    } else if (numeric[cell.second] != 0) {
      targets[2 * s] = entry_targets[entry];
    } else {
      cells[2 * s + 1] = {cell.first, flags[to_below(rng(2 * s + 1), flag_count)]};
      kinds[2 * s] = kinds[2 * s + 1] = kFlagCell;
      targets[2 * s] = 1;
      targets[2 * s + 1] = -1;
    }
    return {};
  }
};

/// Over one row of cells, without a branch.
struct CellLoss {
  float weight;
  float scale;
  const float* biases;
  const Pair* cells;
  const float* targets;
  const float* kinds;
  float* dots;  // in: the inner products; out: the loss's derivatives by them
  float* d_scores;

  GK_HOST_DEVICE ItemSums operator()(Index /*row*/, Index i) const {
    const float score = scale * dots[i] + biases[cells[i].second];
    const LossValue of_number = HuberLoss()(score - targets[i]);
    const LossValue of_flag = Logistic<VectorMath>()(targets[i] * score);
    const bool is_number = kinds[i] == kNumberCell;
    const float own = kinds[i] == kSkippedCell ? 0 : weight;
    d_scores[i] = own * (is_number ? of_number.grad : targets[i] * of_flag.grad);
    dots[i] = scale * d_scores[i];
    return {own * (is_number ? of_number.value : of_flag.value)};
  }
};

}  // namespace graphkeel

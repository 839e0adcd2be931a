// Reconstructing rows of a sparse matrix from a sample of their cells. Row k of a batch has the
// slots [k stride, (k + 1) stride); a slot that it does not use has mass 0.
#pragma once

#include "core/random.hpp"
#include "math/item.hpp"
#include "math/losses.hpp"

namespace graphkeel {

struct Slots {
  Index stride;
  Index* begin;
  Index* end;
  Id* columns;
  float* masses;  // negative where the truth is 0
};

GK_HOST_DEVICE inline bool row_has(const SparseView& matrix, Id row, Id column) {
  Index low = matrix.begin[row];
  for (Index high = matrix.end[row]; low < high;) {
    const Index middle = (low + high) / 2;
    if (matrix.columns[middle] < column) {
      low = middle + 1;
    } else {
      high = middle;
    }
  }
  return low < matrix.end[row] && matrix.columns[low] == column;
}

/// Up to stride - zeros of a row's entries, evenly spaced, and `zeros` tries at its empty cells.
struct DrawTargets {
  CounterRng rng;
  SparseView truth;
  const Id* rows;
  Index zeros;
  NodePools pools;           // the columns that may be drawn as zeros
  const std::uint8_t* side;  // of each row; null unless the pools have two sides
  float one_mass;
  float zero_mass;
  Slots slots;
  float* targets;

  GK_HOST_DEVICE ItemSums operator()(Index k) const {
    const Id row = rows[k];
    const Index count = truth.end[row] - truth.begin[row];
    const Index ones = count < slots.stride - zeros ? count : slots.stride - zeros;
    const Index item = row * (zeros + 1);
    const Index offset = ones < count ? to_below(rng(item + zeros).v[0], count) : 0;
    Index slot = slots.begin[k] = k * slots.stride;
    for (Index s = 0; s < ones; ++s, ++slot) {
      const Index at = truth.begin[row] + (s * count + offset) / ones;
      slots.columns[slot] = truth.columns[at];
      slots.masses[slot] = one_mass * static_cast<float>(count) / static_cast<float>(ones);
      targets[slot] = truth.values[at];
    }
    const int end = side == nullptr ? 0 : 1 - side[row];
    for (Index s = 0; s < zeros && pools.size(end) > 0; s += 4) {
      const auto words = rng(item + s);
      for (Index w = 0; w < 4 && s + w < zeros; ++w) {
        const Id column = pools.at(end, to_below(words.v[w], pools.size(end)));
        if (row_has(truth, row, column)) continue;
        slots.columns[slot] = column;
        slots.masses[slot++] = -zero_mass;
      }
    }
    slots.end[k] = slot;
    for (; slot < (k + 1) * slots.stride; ++slot) slots.masses[slot] = 0;
    return {};
  }
};

/// Replaces each score by the derivative of its logistic loss.
struct SlotLoss {
  const float* masses;
  View scores;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float mass = masses[i * scores.cols + j];
    const LossValue term = Logistic<VectorMath>()(mass > 0 ? scores(i, j) : -scores(i, j));
    scores(i, j) = mass * term.grad;
    return {fabsf(mass) * term.value};
  }
};

/// The same for a row whose columns have biases, or may be numbers to predict.
struct MixedSlotLoss {
  Slots slots;
  const float* biases;   // a column each, or null
  const float* numeric;  // a column each: 1 or 0
  const float* targets;
  float* scores;

  GK_HOST_DEVICE ItemSums operator()(Index k) const {
    float loss = 0;
    for (Index slot = slots.begin[k]; slot < slots.end[k]; ++slot) {
      const Id column = slots.columns[slot];
      const float mass = slots.masses[slot];
      const float score = scores[slot] + (biases == nullptr ? 0 : biases[column]);
      const LossValue term = numeric[column] != 0 ? HuberLoss()(score - targets[slot])
                                                  : LogisticLoss()(mass > 0 ? score : -score);
      scores[slot] = mass * term.grad;
      loss += fabsf(mass) * term.value;
    }
    return {loss};
  }
};

/// Replaces each logit by the derivative of softplus(logit): the loss if its truth is 0.
struct AbsentLoss {
  View logits;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const LossValue term = Logistic<VectorMath>()(-logits(i, j));
    logits(i, j) = -term.grad;
    return {term.value};
  }
};

}  // namespace graphkeel

// Reconstructing rows of a sparse matrix from a sample of their cells. Row k of a batch has the
// slots [k stride, (k + 1) stride); a slot that it does not use has mass 0.
#pragma once

#include "core/random.hpp"
#include "device/functors/item.hpp"
#include "device/functors/losses.hpp"

namespace graphkeel {

struct Slots {
  Index stride;
  Index* begin;
  Index* end;
  Id* columns;
  float* masses;  // negative where the truth is 0
};

/// The position of the first of `ends[first, last)`, which ascend, that is above `value`; or else
/// that of the last.
template <class T>
GK_HOST_DEVICE Index first_above(const T* ends, Index first, Index last, T value) {
  for (--last; first < last;) {
    const Index middle = (first + last) / 2;
    if (ends[middle] > value) {
      last = middle;
    } else {
      first = middle + 1;
    }
  }
  return first;
}

GK_HOST_DEVICE inline bool row_has(const SparseView& matrix, Id row, Id column) {
  const Index first = matrix.begin[row];
  const Index last = matrix.end[row];
  return first < last &&
         matrix.columns[first_above(matrix.columns, first, last, column - 1)] == column;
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

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index k, const Warp& warp) const {
    const Id row = rows[k];
    const Index count = truth.end[row] - truth.begin[row];
    const Index ones = count < slots.stride - zeros ? count : slots.stride - zeros;
    const Index item = row * (zeros + 1);
    const Index offset = ones < count ? to_below(rng(item + zeros).v[0], count) : 0;
    const Index first = k * slots.stride;
    for (Index s = warp.lane; s < ones; s += warp.width) {
      const Index at = truth.begin[row] + (s * count + offset) / ones;
      slots.columns[first + s] = truth.columns[at];
      slots.masses[first + s] = one_mass * static_cast<float>(count) / static_cast<float>(ones);
      targets[first + s] = truth.values[at];
    }
    const int end = side == nullptr ? 0 : 1 - side[row];
    const Index tries = pools.size(end) > 0 ? zeros : 0;
    for (Index s = 4 * warp.lane; s < tries; s += 4 * warp.width) {
      const auto words = rng(item + s);
      for (Index w = 0; w < 4 && s + w < tries; ++w) {
        const Index slot = first + ones + s + w;
        const Id column = slots.columns[slot] =
            pools.at(end, to_below(words.v[w], pools.size(end)));
        slots.masses[slot] = row_has(truth, row, column) ? 0 : -zero_mass;
      }
    }
    for (Index s = ones + tries + warp.lane; s < slots.stride; s += warp.width)
      slots.masses[first + s] = 0;
    if (warp.lane != 0) return {};
    slots.begin[k] = first;
    slots.end[k] = first + ones + tries;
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

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index k, const Warp& warp) const {
    float loss = 0;
    for (Index slot = slots.begin[k] + warp.lane; slot < slots.end[k]; slot += warp.width) {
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

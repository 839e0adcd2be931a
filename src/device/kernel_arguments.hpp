// What the kernels of a Backend compute. Every pointer is to the backend's own memory.
#pragma once

#include "core/types.hpp"

namespace graphkeel {

enum class Write { replace, add };

/// Rows in bfloat16, two values a word, in an order that only RoundedKernels know.
using RoundedView = BasicView<std::uint32_t>;

/// A matrix whose rows are fetched at random. Its rounded copy, if any, is read in its place.
struct GatheredRows : ConstView {
  GatheredRows(ConstView view = {}, RoundedView copy = {}) : ConstView(view), rounded(copy) {}
  GatheredRows(View view) : ConstView(view) {}

  RoundedView rounded;
};

/// A matrix or its transpose.
struct Operand {
  Operand(ConstView view) : stored(view) {}
  Operand(View view) : stored(view) {}
  Operand(const GatheredRows& view) : stored(view) {}
  Index rows() const { return transposed ? stored.cols : stored.rows; }
  Index cols() const { return transposed ? stored.rows : stored.cols; }

  ConstView stored;
  bool transposed = false;
};

inline Operand transpose(ConstView view) {
  Operand operand(view);
  operand.transposed = true;
  return operand;
}

/// out (+)= alpha a b + bias
struct Gemm {
  Operand a;
  Operand b;
  View out;
  Write write = Write::replace;
  float alpha = 1;
  const float* bias = nullptr;  // a column each, or null
  bool rectified = false;       // half or more of a is zeros, which a backend may skip
};

/// out (+)= a b
struct SparseProduct {
  SparseView a;
  ConstView b;
  View out;
  Write write = Write::replace;
};

/// The rows of a gradient that are not zero, in no order. Null pointers keep no list.
struct UsedRows {
  std::int32_t* flags = nullptr;  // a row each
  Id* list = nullptr;             // with room for one more than there are rows
  std::int32_t* count = nullptr;
};

/// to += transpose(a) from
struct Scatter {
  SparseView a;
  ConstView from;
  View to;
  UsedRows used = {};
};

/// One step of Horner's rule: out = scale * (a in) + mix * base, with a factor for each column.
struct Hop {
  SparseView a;
  ConstView in;
  const float* scale;  // null for 1
  const float* mix;
  ConstView base;
  View out;
};

/// g = a in;  out = g;  d_base += mix * g;  d_mix += column sums of g * base.
/// On the first hop, d_base starts as mix * in instead, and `in` gets its sums too: `mix` and
/// `d_mix` then have two rows, for `in` and for g.
struct HopBackward {
  SparseView a;
  ConstView in;
  bool first;
  const float* mix;
  ConstView base;
  View out;  // empty when g is not needed again
  View d_base;
  float* d_mix;
};

/// z = sum over k of mix_k * (a^k h), for a symmetric a. `mix` is (hops + 1) x d.
struct RoundedPropagation {
  SparseView a;
  ConstView mix;
  RoundedView h;
  std::uint32_t* room;  // for max(hops, 2) matrices like h, which are overwritten
};

/// Room for some of the entries of a sparse matrix.
struct SparseSlots {
  Index rows = 0;
  Index* begin = nullptr;
  Index* end = nullptr;
  Id* columns = nullptr;
  float* values = nullptr;

  operator SparseView() const { return {rows, begin, end, columns, values}; }
};

/// Gives each entry of a fixed pattern the value of its item, and may leave out the zeros.
struct Select {
  const Index* offsets;
  const Id* columns;
  const Id* items;  // an entry each; null if entry k is item k
  const float* item_values;
  SparseSlots out;
};

/// projection_i = <z_i, direction>, then z_i /= |z_i|. A zero row stays zero.
/// All but z may be null.
struct UnitRows {
  View z;
  const float* direction;
  float* projection;
  float* length;
};

/// Turns the gradient by the unit rows into that by z, in place, and adds to d_direction.
struct UnitRowsBackward {
  ConstView unit;
  const float* direction;
  const float* length;
  const float* d_projection;
  View gradient;
  float* d_direction;
};

/// Pairs whose `first` is kNone are skipped, so that shapes stay fixed from step to step.
struct PairList {
  const Pair* pairs;
  Index count;
};

enum class End { first, second, both };

/// An Adam step with decoupled decay, which also zeroes the gradient and updates a running mean.
struct AdamStep {
  Index count;
  float* value;
  float* gradient;
  float* moment1;
  float* moment2;
  float* average;  // may be null
  float rate;      // with the bias corrections folded in
  float epsilon;   // likewise
  float keep;      // value *= keep
  float blend;     // average += blend (value - average)

  static constexpr float kBeta1 = 0.9F;
  static constexpr float kBeta2 = 0.999F;
};

/// For each used row: squares = keep^(steps since its last use) squares + gain gradient^2, and
/// value -= rate gradient / (sqrt(squares) + epsilon). It zeroes the gradient and empties the list.
struct RowStep {
  View value;
  float* gradient;
  float* squares;
  std::int32_t* last_use;  // a row each
  UsedRows used;
  std::int32_t step;
  float rate;
  float epsilon;
  float keep;
  float gain;
};

}  // namespace graphkeel

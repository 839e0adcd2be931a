// GPU kernels on dense rows and on pairs. One that takes (item) runs on a thread. One that takes
// (item, warp) runs on all the lanes of a warp, which stride along a row together and meet only in
// warp.sum() and warp.max().
#pragma once

#include <atomic>
#include <cmath>

#include "device/functors/item.hpp"
#include "device/item_work.hpp"
#include "device/kernel_arguments.hpp"

namespace graphkeel::grid {

// Atomic operations, on the GPU and in the tests' emulation of it. Each returns the old value.

template <class T>
GK_HOST_DEVICE T atomic_add(T* to, T value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(to, value);
#else
  return std::atomic_ref(*to).fetch_add(value);
#endif
}

GK_HOST_DEVICE inline std::int32_t atomic_exchange(std::int32_t* to, std::int32_t value) {
#ifdef __CUDA_ARCH__
  return atomicExch(to, value);
#else
  return std::atomic_ref(*to).exchange(value);
#endif
}

template <class Warp>
GK_HOST_DEVICE float dot(const float* a, const float* b, Index count, const Warp& warp) {
  float sum = 0;
  for (Index j = warp.lane; j < count; j += warp.width) sum += a[j] * b[j];
  return warp.sum(sum);
}

GK_HOST_DEVICE inline float inverse(float length) { return length > 1e-12F ? 1 / length : 0; }

/// What a dense product adds to: its bias, with or without what was there.
struct StartProduct {
  View out;
  bool keep;
  const float* bias;

  GK_HOST_DEVICE void operator()(Index cell) const {
    out.data[cell] = (keep ? out.data[cell] : 0) + (bias == nullptr ? 0 : bias[cell % out.cols]);
  }
};

template <class Functor>
struct EachCell {
  Functor functor;
  Index cols;

  GK_HOST_DEVICE ItemSums operator()(Index cell) const { return functor(cell / cols, cell % cols); }
};

template <class Functor>
struct EachItemOnAWarp {
  Functor functor;
  SumTargets totals;

  template <class Warp>
  GK_HOST_DEVICE static void add(float* total, float own, const Warp& warp) {
    if (total == nullptr) return;
    const float sum = warp.sum(own);
    if (warp.lane == 0) atomic_add(total, sum);
  }

  template <class Warp>
  GK_HOST_DEVICE void operator()(Index item, const Warp& warp) const {
    const ItemSums own = functor(item, warp);
    add(totals.loss, own.loss, warp);
    add(totals.d_scale, own.d_scale, warp);
    add(totals.d_bias, own.d_bias, warp);
  }
};

/// sums[j] += the sum over i of term(i, j). A thread takes one column of a strip of rows.
template <class Term>
struct ColumnSums {
  Term term;
  Index rows;
  Index cols;
  Index strip;
  float* sums;

  GK_HOST_DEVICE void operator()(Index item) const {
    const Index first = item / cols * strip;
    float sum = 0;
    for (Index i = first; i < first + strip && i < rows; ++i) sum += term(i, item % cols);
    atomic_add(sums + item % cols, sum);
  }
};

struct CellValue {
  ConstView matrix;

  GK_HOST_DEVICE float operator()(Index i, Index j) const { return matrix(i, j); }
};

/// d_base (+)= mix * g, and the term is g * base.
struct HopTerm {
  ConstView g;
  ConstView base;
  const float* mix;
  View d_base;
  bool keep;

  GK_HOST_DEVICE float operator()(Index i, Index j) const {
    d_base(i, j) = (keep ? d_base(i, j) : 0) + mix[j] * g(i, j);
    return g(i, j) * base(i, j);
  }
};

struct DirectionTerm {
  UnitRowsBackward u;

  GK_HOST_DEVICE float operator()(Index i, Index j) const {
    return u.d_projection[i] * u.length[i] * u.unit(i, j);
  }
};

struct Softmax {
  View logits;
  float* log_sums;

  template <class Warp>
  GK_HOST_DEVICE void operator()(Index i, const Warp& warp) const {
    float* row = logits.row(i);
    float top = -INFINITY;
    for (Index j = warp.lane; j < logits.cols; j += warp.width) top = fmaxf(top, row[j]);
    top = warp.max(top);
    float sum = 0;
    for (Index j = warp.lane; j < logits.cols; j += warp.width)
      sum += row[j] = expf(fmaxf(row[j] - top, -40));
    sum = warp.sum(sum);
    for (Index j = warp.lane; j < logits.cols; j += warp.width) row[j] /= sum;
    if (warp.lane == 0 && log_sums != nullptr) log_sums[i] = top + logf(sum);
  }
};

struct Unit {
  UnitRows u;

  template <class Warp>
  GK_HOST_DEVICE void operator()(Index i, const Warp& warp) const {
    float* row = u.z.row(i);
    const float projection = u.direction == nullptr ? 0 : dot(row, u.direction, u.z.cols, warp);
    const float length = sqrtf(dot(row, row, u.z.cols, warp));
    for (Index j = warp.lane; j < u.z.cols; j += warp.width) row[j] *= inverse(length);
    if (warp.lane == 0 && u.direction != nullptr) u.projection[i] = projection;
    if (warp.lane == 0 && u.length != nullptr) u.length[i] = length;
  }
};

struct UnitBackward {
  UnitRowsBackward u;

  template <class Warp>
  GK_HOST_DEVICE void operator()(Index i, const Warp& warp) const {
    const float radial = dot(u.unit.row(i), u.gradient.row(i), u.unit.cols, warp);
    for (Index j = warp.lane; j < u.unit.cols; j += warp.width) {
      u.gradient(i, j) = (u.gradient(i, j) - u.unit(i, j) * radial) * inverse(u.length[i]) +
                         u.d_projection[i] * u.direction[j];
    }
  }
};

struct PairDots {
  const Pair* pairs;
  ConstView a;
  ConstView b;
  float* dots;

  template <class Warp>
  GK_HOST_DEVICE void operator()(Index p, const Warp& warp) const {
    if (pairs[p].first == kNone) return;
    const float sum = dot(a.row(pairs[p].first), b.row(pairs[p].second), a.cols, warp);
    if (warp.lane == 0) dots[p] = sum;
  }
};

struct AddPairRows {
  const Pair* pairs;
  End end;
  const float* weights;
  ConstView from;
  View to;

  template <class Warp>
  GK_HOST_DEVICE void operator()(Index p, const Warp& warp) const {
    const Pair pair = pairs[p];
    if (pair.first == kNone) return;
    for (Index j = warp.lane; j < to.cols; j += warp.width) {
      if (end != End::second) atomic_add(&to(pair.first, j), weights[p] * from(pair.second, j));
      if (end != End::first) atomic_add(&to(pair.second, j), weights[p] * from(pair.first, j));
    }
  }
};

struct AddPairValues {
  const Pair* pairs;
  const float* for_first;
  const float* for_second;
  float* to;

  GK_HOST_DEVICE void operator()(Index p) const {
    if (pairs[p].first == kNone) return;
    if (for_first != nullptr) atomic_add(to + pairs[p].first, for_first[p]);
    atomic_add(to + pairs[p].second, for_second[p]);
  }
};

struct AdamValue {
  AdamStep s;

  GK_HOST_DEVICE void operator()(Index j) const {
    const float g = s.gradient[j];
    const float m = s.moment1[j] += (1 - AdamStep::kBeta1) * (g - s.moment1[j]);
    const float v = s.moment2[j] += (1 - AdamStep::kBeta2) * (g * g - s.moment2[j]);
    const float value = s.value[j] = s.keep * s.value[j] - s.rate * m / (sqrtf(v) + s.epsilon);
    if (s.average != nullptr) s.average[j] += s.blend * (value - s.average[j]);
    s.gradient[j] = 0;
  }
};

struct StepRow {
  RowStep s;

  template <class Warp>
  GK_HOST_DEVICE void operator()(Index k, const Warp& warp) const {
    const Id row = s.used.list[k];
    float keep = 0;  // one lane reads the row's last use, replaces it, and tells the others
    if (warp.lane == 0) {
      keep = expf(fmaxf(logf(s.keep) * static_cast<float>(s.step - s.last_use[row]), -20));
      s.last_use[row] = s.step;
      s.used.flags[row] = 0;
    }
    keep = warp.sum(keep);
    for (Index j = row * s.value.cols + warp.lane; j < (row + Index{1}) * s.value.cols;
         j += warp.width) {
      const float g = s.gradient[j];
      s.squares[j] = keep * s.squares[j] + s.gain * g * g;
      s.value.data[j] -= s.rate * g / (sqrtf(s.squares[j]) + s.epsilon);
      s.gradient[j] = 0;
    }
  }
};

}  // namespace graphkeel::grid

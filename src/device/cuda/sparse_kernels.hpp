// GPU kernels on sparse rows. A warp takes one segment of a row, so that a hub does not hold up
// the rest: one launch does every row's first segment and lists the longer rows, and a second
// spreads their other segments over many warps.
#pragma once

#include "device/cuda/dense_kernels.hpp"

namespace graphkeel::grid {

constexpr Index kSegment = 128;  // entries
constexpr Index kWarpsOnALongRow = 64;

struct Segment {
  Index row;
  Index begin;
  Index end;
  bool first;  // then no other segment of the row is running
};

struct LongRows {
  std::int32_t* count;
  Id* rows;
};

template <class Body>
struct FirstSegments {
  SparseView a;
  LongRows longer;
  Body body;

  template <class Warp>
  GK_HOST_DEVICE void operator()(Index row, const Warp& warp) const {
    const bool whole = a.end[row] - a.begin[row] <= kSegment;
    body(Segment{row, a.begin[row], whole ? a.end[row] : a.begin[row] + kSegment, true}, warp);
    if (!whole && warp.lane == 0) longer.rows[atomic_add(longer.count, 1)] = static_cast<Id>(row);
  }
};

template <class Body>
struct LaterSegments {
  SparseView a;
  LongRows longer;
  Body body;

  template <class Warp>
  GK_HOST_DEVICE void operator()(Index item, const Warp& warp) const {
    const Id row = longer.rows[item / kWarpsOnALongRow];
    const Index end = a.end[row];
    for (Index at = a.begin[row] + (1 + item % kWarpsOnALongRow) * kSegment; at < end;
         at += kWarpsOnALongRow * kSegment)
      body(Segment{row, at, at + kSegment < end ? at + kSegment : end, false}, warp);
  }
};

/// out = scale * (a in) + mix * base, or out += a in. `scale` and `mix` may be null.
struct Gather {
  Hop h;
  bool add;

  template <class Warp>
  GK_HOST_DEVICE void operator()(const Segment& segment, const Warp& warp) const {
    constexpr int kHeld = 4;  // columns in a lane's registers
    const Index cols = h.in.cols;
    for (Index start = warp.lane; start < cols; start += kHeld * warp.width) {
      float sums[kHeld] = {};
      for (Index at = segment.begin; at < segment.end; ++at) {
        const float value = h.a.values[at];
        if (value == 0) continue;
        const float* from = h.in.row(h.a.columns[at]);
        for (int k = 0; k < kHeld; ++k) {
          if (start + k * warp.width < cols) sums[k] += value * from[start + k * warp.width];
        }
      }
      for (int k = 0; k < kHeld; ++k) {
        if (start + k * warp.width < cols) finish(segment, start + k * warp.width, sums[k]);
      }
    }
  }

  GK_HOST_DEVICE void finish(const Segment& segment, Index j, float sum) const {
    float* out = &h.out(segment.row, j);
    if (h.scale != nullptr) sum *= h.scale[j];
    if (!segment.first) {
      atomic_add(out, sum);
    } else if (h.mix != nullptr) {
      *out = sum + h.mix[j] * h.base(segment.row, j);
    } else {
      *out = add ? *out + sum : sum;
    }
  }
};

struct Spread {
  Scatter s;

  template <class Warp>
  GK_HOST_DEVICE void operator()(const Segment& segment, const Warp& warp) const {
    for (Index at = segment.begin; at < segment.end; ++at) {
      const float value = s.a.values[at];
      for (Index j = warp.lane; value != 0 && j < s.to.cols; j += warp.width)
        atomic_add(&s.to(s.a.columns[at], j), value * s.from(segment.row, j));
    }
    for (Index at = segment.begin + warp.lane; s.used.list != nullptr && at < segment.end;
         at += warp.width) {
      const Id column = s.a.columns[at];
      if (atomic_exchange(s.used.flags + column, 1) == 0)
        s.used.list[atomic_add(s.used.count, 1)] = column;
    }
  }
};

struct SampledDots {
  SparseSlots cells;
  ConstView a;
  ConstView b;

  template <class Warp>
  GK_HOST_DEVICE void operator()(const Segment& segment, const Warp& warp) const {
    for (Index at = segment.begin; at < segment.end; ++at) {
      const float sum = dot(a.row(segment.row), b.row(cells.columns[at]), a.cols, warp);
      if (warp.lane == 0) cells.values[at] = sum;
    }
  }
};

/// The zeros stay in: the products skip them.
struct SelectValues {
  Select s;

  template <class Warp>
  GK_HOST_DEVICE void operator()(const Segment& segment, const Warp& warp) const {
    for (Index at = segment.begin + warp.lane; at < segment.end; at += warp.width) {
      s.out.columns[at] = s.columns[at];
      s.out.values[at] = s.item_values[s.items == nullptr ? at : s.items[at]];
    }
    if (!segment.first || warp.lane != 0) return;
    s.out.begin[segment.row] = s.offsets[segment.row];
    s.out.end[segment.row] = s.offsets[segment.row + 1];
  }
};

struct RowSums {
  const float* values;
  float* sums;

  template <class Warp>
  GK_HOST_DEVICE void operator()(const Segment& segment, const Warp& warp) const {
    float sum = 0;
    for (Index at = segment.begin + warp.lane; at < segment.end; at += warp.width)
      sum += values[at];
    sum = warp.sum(sum);
    if (warp.lane == 0) atomic_add(sums + segment.row, sum);
  }
};

struct DivideByRoots {
  SparseSlots a;
  const float* sums;

  template <class Warp>
  GK_HOST_DEVICE void operator()(const Segment& segment, const Warp& warp) const {
    for (Index at = segment.begin + warp.lane; at < segment.end; at += warp.width)
      a.values[at] /= sqrtf(sums[segment.row] * sums[a.columns[at]]);
  }
};

}  // namespace graphkeel::grid

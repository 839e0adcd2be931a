// Kernels on rows in bfloat16. A vector of words holds two vectors of values: the first in the
// lower halves and the next in the upper, so that a shift and a mask widen them.
#include "device/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/simd_rounded.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphkeel::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kWide;
constexpr hn::ScalableTag<std::uint32_t> kWords;
constexpr auto kLanes = static_cast<Index>(hn::MaxLanes(kWide));
using Floats = hn::Vec<decltype(kWide)>;

/// The values from a column on that is a multiple of 2 kLanes.
struct TwoVectors {
  Floats low;
  Floats high;
};

HWY_INLINE TwoVectors widened(const std::uint32_t* row, Index column) {
  const auto words = hn::LoadU(kWords, row + column / 2);
  return {hn::BitCast(kWide, hn::ShiftLeft<16>(words)),
          hn::BitCast(kWide, hn::And(words, hn::Set(kWords, 0xFFFF0000U)))};
}

/// To the nearest. Highway's own conversion truncates, which would shrink every hop.
HWY_INLINE void store_rounded(TwoVectors values, std::uint32_t* row, Index column) {
  const auto half = hn::Set(kWords, 0x8000U);
  const auto low = hn::ShiftRight<16>(hn::BitCast(kWords, values.low) + half);
  const auto high = hn::And(hn::BitCast(kWords, values.high) + half, hn::Set(kWords, 0xFFFF0000U));
  hn::StoreU(hn::Or(low, high), kWords, row + column / 2);
}

HWY_INLINE TwoVectors load(const float* from) {
  return {hn::LoadU(kWide, from), hn::LoadU(kWide, from + kLanes)};
}

HWY_INLINE void store(TwoVectors values, float* to) {
  hn::StoreU(values.low, kWide, to);
  hn::StoreU(values.high, kWide, to + kLanes);
}

HWY_INLINE TwoVectors both(float value) { return {hn::Set(kWide, value), hn::Set(kWide, value)}; }

HWY_INLINE TwoVectors times(TwoVectors a, TwoVectors b) { return {a.low * b.low, a.high * b.high}; }

HWY_INLINE TwoVectors mul_add(TwoVectors a, TwoVectors b, TwoVectors sum) {
  return {hn::MulAdd(a.low, b.low, sum.low), hn::MulAdd(a.high, b.high, sum.high)};
}

/// Calls finish(column, sums) for kTwos times two vectors of row i of a b. The entries before
/// `prefetchable` may be looked at.
template <int kTwos, class Finish>
HWY_INLINE void sum_block(const SparseView& a, Index i, Index prefetchable, RoundedView b,
                          Index first, const Finish& finish) {
  constexpr Index kAhead = 2 * kPrefetchDistance;
  TwoVectors sums[kTwos];
#pragma GCC unroll 4
  for (int v = 0; v < kTwos; ++v) sums[v] = both(0);
  for (Index at = a.begin[i], end = a.end[i]; at < end; ++at) {
    if (at + kAhead < prefetchable) {
      const std::uint32_t* soon = b.row(a.columns[at + kAhead]) + first / 2;
#pragma GCC unroll 4
      for (Index j = 0; j < kTwos * kLanes; j += 16) __builtin_prefetch(soon + j);
    }
    const TwoVectors weight = both(a.values[at]);
    const std::uint32_t* from = b.row(a.columns[at]) + first / 2;
#pragma GCC unroll 4
    for (int v = 0; v < kTwos; ++v)
      sums[v] = mul_add(weight, widened(from, 2 * kLanes * v), sums[v]);
  }
#pragma GCC unroll 4
  for (int v = 0; v < kTwos; ++v) finish(first + 2 * kLanes * v, sums[v]);
}

template <class Finish>
HWY_INLINE void sum_row(const SparseView& a, Index i, Range rows, RoundedView b,
                        const Finish& finish) {
  const Index last = a.end[rows.end - 1];
  Index j = 0;
  for (; j + 8 * kLanes <= 2 * b.cols; j += 8 * kLanes) sum_block<4>(a, i, last, b, j, finish);
  for (; j + 4 * kLanes <= 2 * b.cols; j += 4 * kLanes) sum_block<2>(a, i, last, b, j, finish);
  for (; j < 2 * b.cols; j += 2 * kLanes) sum_block<1>(a, i, last, b, j, finish);
}

void round(ConstView from, RoundedView to, Range rows) {
  for (Index j = rows.begin * from.cols; j < rows.end * from.cols; j += 2 * kLanes)
    store_rounded(load(from.data + j), to.data, j);
}

// The arguments are copied so that the compiler knows that no store changes them.

void hop(const RoundedHop& arguments, Range rows) {
  const RoundedHop h = arguments;
  for (Index i = rows.begin; i < rows.end; ++i) {
    const Index start = i * h.in.cols;
    sum_row(h.a, i, rows, h.in, [&](Index j, TwoVectors sum) HWY_ATTR {
      if (h.scale != nullptr) sum = times(sum, load(h.scale + j));
      if (h.mix != nullptr) sum = mul_add(load(h.mix + j), widened(h.base.data + start, j), sum);
      if (h.out != nullptr) {
        store(sum, h.out + 2 * start + j);
      } else {
        store_rounded(sum, h.rounded_out + start, j);
      }
    });
  }
}

void last_hop_backward(const RoundedPropagation& arguments, View d_h, Range rows, float* d_mix) {
  const RoundedPropagation p = arguments;
  const Index hops = p.mix.rows - 1;
  const RoundedView last{p.room + (hops - 1) * p.h.size(), p.h.rows, p.h.cols};
  for (Index i = rows.begin; i < rows.end; ++i) {
    float* out = d_h.row(i);
    sum_row(p.a, i, rows, last, [&](Index j, TwoVectors g) HWY_ATTR { store(g, out + j); });
    for (Index j = 0; j < d_h.cols; j += 2 * kLanes) {
      const TwoVectors h = widened(p.h.row(i), j);
      TwoVectors sum = both(0);
      const auto add = [&](Index k, TwoVectors g) HWY_ATTR {
        const Index cell = k * d_h.cols + j;
        sum = mul_add(load(p.mix.data + cell), g, sum);
        store(mul_add(h, g, load(d_mix + cell)), d_mix + cell);
      };
      for (Index k = 0; k < hops; ++k) add(k, widened(p.room + (k * p.h.rows + i) * p.h.cols, j));
      add(hops, load(out + j));
      store(sum, out + j);
    }
  }
}

void pair_dots(const Pair* pairs, RoundedView a, RoundedView b, float* dots, Range range) {
  for_live_pairs(pairs, a, b, dots, range,
                 [=](const std::uint32_t* x, const std::uint32_t* y) HWY_ATTR {
                   TwoVectors sum = both(0);
#pragma GCC unroll 2
                   for (Index j = 0; j < a.cols; j += kLanes)
                     sum = mul_add(widened(x + j, 0), widened(y + j, 0), sum);
                   return hn::GetLane(hn::SumOfLanes(kWide, sum.low + sum.high));
                 });
}

void add_terms(std::span<const RowTerm> terms, RoundedView from, View to) {
  constexpr std::size_t kAhead = 2 * kPrefetchDistance;
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (k + kAhead < terms.size()) prefetch_row(from, terms[k + kAhead].column);
    const TwoVectors weight = both(terms[k].weight);
    const std::uint32_t* in = from.row(terms[k].column);
    float* out = to.row(terms[k].row);
#pragma GCC unroll 4
    for (Index j = 0; j < from.cols; j += kLanes)
      store(mul_add(weight, widened(in + j, 0), load(out + 2 * j)), out + 2 * j);
  }
}

RoundedRowKernels rounded_kernels() {
  return {round, hop, last_hop_backward, pair_dots, add_terms};
}

}  // namespace
}  // namespace graphkeel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphkeel {
HWY_EXPORT(rounded_kernels);
RoundedRowKernels best_rounded_kernels() { return HWY_DYNAMIC_DISPATCH(rounded_kernels)(); }
}  // namespace graphkeel
#endif

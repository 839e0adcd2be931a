// Products of sparse rows with a dense matrix, summed in registers.
#include "device/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/simd_sparse.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphkeel::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

[[gnu::always_inline]] inline void prefetch_floats(const float* first, Index count) {
  prefetch_row(ConstView{first, 1, count}, 0);
}

struct Entries {
  const Id* columns;
  const float* values;
  Index count;
  Index prefetchable;  // how many entries from here on may be looked at, later rows included
};

HWY_INLINE Entries entries_of(const SparseView& a, Index row, Range rows, ConstView b) {
  const Index first = a.begin[row];
  const Index last = HWY_MAX(a.end[rows.end - 1], a.end[row]);  // a batch's rows are in any order
  const Index ahead = b.size() > kCachedFloats ? last - first : 0;
  return {a.columns + first, a.values + first, a.end[row] - first, ahead};
}

template <int kVectors, class D, class Finish>
HWY_INLINE void sum_block(D d, const Entries& row, ConstView b, Index first, const Finish& finish) {
  constexpr auto kLanes = static_cast<Index>(hn::MaxLanes(D()));
  hn::Vec<D> sums[kVectors];
  for (auto& sum : sums) sum = hn::Zero(d);
  // A narrow row is little work, so more of them must be on their way.
  const Index ahead = (b.cols > 64 ? 1 : b.cols > 32 ? 2 : 4) * kPrefetchDistance;
  for (Index k = 0; k < row.count; ++k) {
    if (k + 2 * kPrefetchDistance < row.prefetchable && b.cols >= kWideRow) {
      prefetch_floats(b.row(row.columns[k + 2 * kPrefetchDistance]) + first, kVectors * kLanes);
    } else if (k + ahead < row.prefetchable && first == 0 && b.cols < kWideRow) {
      prefetch_row(b, row.columns[k + ahead]);
      __builtin_prefetch(b.row(row.columns[k + ahead]) + b.cols - 1);  // it may straddle a line
    }
    const auto weight = hn::Set(d, row.values[k]);
    const float* from = b.row(row.columns[k]) + first;
    for (int v = 0; v < kVectors; ++v) {
      sums[v] = hn::MulAdd(weight, hn::LoadU(d, from + v * kLanes), sums[v]);
    }
  }
#pragma GCC unroll 8
  for (int v = 0; v < kVectors; ++v) finish(d, first + v * kLanes, sums[v]);
}

/// Calls finish(tag, column, vector) over the columns of row * b.
template <class Finish>
HWY_INLINE void sum_row(const Entries& row, ConstView b, Range cols, const Finish& finish) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  Index j = cols.begin;
  for (; j + 8 * lanes <= cols.end; j += 8 * lanes) sum_block<8>(d, row, b, j, finish);
  for (; j + 4 * lanes <= cols.end; j += 4 * lanes) sum_block<4>(d, row, b, j, finish);
  for (; j + lanes <= cols.end; j += lanes) sum_block<1>(d, row, b, j, finish);
  for (; j + 4 <= cols.end; j += 4) sum_block<1>(hn::CappedTag<float, 4>(), row, b, j, finish);
  for (; j < cols.end; ++j) sum_block<1>(hn::CappedTag<float, 1>(), row, b, j, finish);
}

/// Adds multiples of some columns of `from`, held in registers, to the rows of `to` in `row`.
template <int kVectors, class D>
HWY_INLINE void spread_block(D d, const Entries& row, const float* from, View to, Index first) {
  constexpr auto kLanes = static_cast<Index>(hn::MaxLanes(D()));
  hn::Vec<D> held[kVectors];
  for (int v = 0; v < kVectors; ++v) held[v] = hn::LoadU(d, from + first + v * kLanes);
  for (Index k = 0; k < row.count; ++k) {
    if (k + kPrefetchDistance < row.prefetchable)
      prefetch_floats(to.row(row.columns[k + kPrefetchDistance]) + first, kVectors * kLanes);
    const auto weight = hn::Set(d, row.values[k]);
    float* out = to.row(row.columns[k]) + first;
    for (int v = 0; v < kVectors; ++v) {
      hn::StoreU(hn::MulAdd(weight, held[v], hn::LoadU(d, out + v * kLanes)), d, out + v * kLanes);
    }
  }
}

/// Adds multiples of `from`, in these columns, to the rows of `to` in `row`.
HWY_INLINE void spread_row(const Entries& row, const float* from, View to, Range cols) {
  const hn::ScalableTag<float> d;
  const auto lanes = static_cast<Index>(hn::Lanes(d));
  Index j = cols.begin;
  for (; j + 8 * lanes <= cols.end; j += 8 * lanes) spread_block<8>(d, row, from, to, j);
  for (; j + lanes <= cols.end; j += lanes) spread_block<1>(d, row, from, to, j);
  for (; j + 4 <= cols.end; j += 4) spread_block<1>(hn::CappedTag<float, 4>(), row, from, to, j);
  for (; j < cols.end; ++j) spread_block<1>(hn::CappedTag<float, 1>(), row, from, to, j);
}

void add_terms(std::span<const RowTerm> terms, ConstView from, View to) {
  for (std::size_t k = 0; k < terms.size(); ++k) {
    if (k + kPrefetchDistance < terms.size())
      prefetch_row(from, terms[k + kPrefetchDistance].column);
    const RowTerm term = terms[k];
    spread_row({&term.row, &term.weight, 1, 0}, from.row(term.column), to, {0, to.cols});
  }
}

// The arguments are copied so that the compiler knows that no store changes them.

void scatter(const Scatter& arguments, Range to_rows, Range cols) {
  const Scatter s = arguments;
  const auto owned = static_cast<std::uint64_t>(to_rows.end - to_rows.begin);
  constexpr Index kBatch = 256;
  Id columns[kBatch];
  float values[kBatch];
  for (Index i = 0; i < s.a.rows; ++i) {
    const float* from = s.from.row(i);
    for (Index at = s.a.begin[i]; at < s.a.end[i];) {
      Entries own{columns, values, 0, 0};
      for (; at < s.a.end[i] && own.count < kBatch; ++at) {  // without a coin-toss branch
        columns[own.count] = s.a.columns[at];
        values[own.count] = s.a.values[at];
        own.count += static_cast<std::uint64_t>(s.a.columns[at] - to_rows.begin) < owned ? 1 : 0;
      }
      own.prefetchable = s.to.size() > kCachedFloats ? own.count : 0;
      if (own.count > 0) spread_row(own, from, s.to, cols);
    }
  }
}

void product(const SparseProduct& arguments, Range rows, Range cols) {
  const SparseProduct p = arguments;
  const bool add = p.write == Write::add;
  for (Index i = rows.begin; i < rows.end; ++i) {
    const Entries row = entries_of(p.a, i, rows, p.b);
    if (add && row.count == 0) continue;
    float* out = p.out.row(i);
    sum_row(row, p.b, cols, [=](auto d, Index j, auto sum) HWY_ATTR {
      hn::StoreU(add ? sum + hn::LoadU(d, out + j) : sum, d, out + j);
    });
  }
}

void hop(const Hop& arguments, Range rows) {
  const Hop h = arguments;
  for (Index i = rows.begin; i < rows.end; ++i) {
    const float* base = h.base.row(i);
    float* out = h.out.row(i);
    sum_row(entries_of(h.a, i, rows, h.in), h.in, {0, h.in.cols},
            [&](auto d, Index j, auto sum) HWY_ATTR {
              if (h.scale != nullptr) sum = sum * hn::LoadU(d, h.scale + j);
              hn::StoreU(hn::MulAdd(hn::LoadU(d, h.mix + j), hn::LoadU(d, base + j), sum), d,
                         out + j);
            });
  }
}

void hop_backward(const HopBackward& arguments, Range rows, float* d_mix) {
  const HopBackward h = arguments;
  const float* g_mix = h.mix + (h.first ? h.in.cols : 0);
  float* d_g_mix = d_mix + (h.first ? h.in.cols : 0);
  for (Index i = rows.begin; i < rows.end; ++i) {
    const float* in = h.in.row(i);
    const float* base_row = h.base.row(i);
    float* d_base = h.d_base.row(i);
    float* out = h.out.rows == 0 ? nullptr : h.out.row(i);
    sum_row(entries_of(h.a, i, rows, h.in), h.in, {0, h.in.cols},
            [&](auto d, Index j, auto g) HWY_ATTR {
              const auto base = hn::LoadU(d, base_row + j);
              auto before = hn::LoadU(d, (h.first ? in : d_base) + j);
              if (h.first) {
                hn::StoreU(hn::MulAdd(base, before, hn::LoadU(d, d_mix + j)), d, d_mix + j);
                before = before * hn::LoadU(d, h.mix + j);
              }
              if (out != nullptr) hn::StoreU(g, d, out + j);
              hn::StoreU(hn::MulAdd(hn::LoadU(d, g_mix + j), g, before), d, d_base + j);
              hn::StoreU(hn::MulAdd(base, g, hn::LoadU(d, d_g_mix + j)), d, d_g_mix + j);
            });
  }
}

SparseKernels sparse_kernels() { return {product, scatter, add_terms, hop, hop_backward}; }

}  // namespace
}  // namespace graphkeel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphkeel {
HWY_EXPORT(sparse_kernels);
SparseKernels best_sparse_kernels() { return HWY_DYNAMIC_DISPATCH(sparse_kernels)(); }
}  // namespace graphkeel
#endif

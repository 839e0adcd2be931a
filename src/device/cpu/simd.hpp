// The vector kernels, each working on a range so that the caller decides about threads.
// A table holds the versions for the best instruction set of this processor.
#pragma once

#include <span>

#include "device/item_work.hpp"
#include "device/kernel_arguments.hpp"

// Scalable vectors cannot be kept in arrays of accumulators; Arm uses NEON.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

namespace graphkeel {

struct Range {
  Index begin;
  Index end;
};

/// to[row] += weight * from[column]
struct RowTerm {
  Id row;
  Id column;
  float weight;
};

struct SparseKernels {
  void (*product)(const SparseProduct&, Range rows, Range cols);
  void (*scatter)(const Scatter&, Range to_rows, Range cols);
  void (*add_terms)(std::span<const RowTerm>, ConstView from, View to);
  void (*hop)(const Hop&, Range rows);
  void (*hop_backward)(const HopBackward&, Range rows, float* d_mix);
};

/// Scores are searched this many at a time.
constexpr Index kScoreGroup = 64;
constexpr Index kLargestSummed = 10;

struct RowKernels {
  void (*pair_dots)(const Pair*, ConstView a, ConstView b, float* dots, Range pairs);
  void (*sampled_product)(const SparseSlots&, ConstView a, ConstView b, Range rows);
  void (*column_sums)(ConstView, Range rows, float* sums);
  void (*softmax)(View, float* log_sums, Range rows);
  void (*unit)(const UnitRows&, Range rows);
  void (*unit_backward)(const UnitRowsBackward&, Range rows, float* d_direction);
  void (*adam)(const AdamStep&, Range values);
  void (*step_rows)(const RowStep&, Range listed);
  /// Raises each of `maxima` to the largest number in its column. The columns are whole groups.
  void (*column_maxima)(ConstView, float* maxima);
  /// For each column, the sum of its kLargestSummed largest values, but for those at -infinity. It
  /// may read a group past the end.
  void (*sums_of_largest)(ConstView, float* sums);
  /// Moves `first` on by groups, to one with a score above `floor`. Returns a bit for each such.
  std::uint64_t (*next_above)(std::span<const float> scores, float floor, Index& first);
};

/// out = scale * (a in) + mix * base. `scale` and `mix` may be null, and one of the outputs is.
struct RoundedHop {
  SparseView a;
  RoundedView in;
  const float* scale;
  const float* mix;
  RoundedView base;
  std::uint32_t* rounded_out;
  float* out;
};

/// Rounded rows have a multiple of this many values: two vectors of the widest instruction set.
constexpr Index kRoundedGroup = 32;

struct RoundedRowKernels {
  void (*round)(ConstView from, RoundedView to, Range rows);
  void (*hop)(const RoundedHop&, Range rows);
  /// The room holds g_k = a^k d_z for k below the number of hops.
  void (*last_hop_backward)(const RoundedPropagation&, View d_h, Range rows, float* d_mix);
  void (*pair_dots)(const Pair*, RoundedView a, RoundedView b, float* dots, Range pairs);
  void (*add_terms)(std::span<const RowTerm>, RoundedView from, View to);
};

constexpr Index kMaxGemmRows = 192;
constexpr Index kMaxGemmCols = 256;

constexpr Index kMaxRectifiedRows = 512;

struct GemmKernels {
  /// The part of a product in `rows` x `cols`, summed over `depth` alone.
  void (*dense)(const Gemm&, Range rows, Range cols, Range depth);
  /// The same over the whole depth, skipping the zeros of a.
  void (*rectified)(const Gemm&, Range rows, Range cols);
};

// The loops over functors. Each writes the three ItemSums of its range to `sums`.
void loop_over_items(ItemWork work, Range items, float* sums);

/// `cells` counts along the rows of a matrix with `cols` columns.
using CellLoop = void (*)(CellWork work, Index cols, Range cells, float* sums);

CellLoop best_cell_loop();
SparseKernels best_sparse_kernels();
RowKernels best_row_kernels();
RoundedRowKernels best_rounded_kernels();
GemmKernels best_gemm_kernels();

/// Asks the cache for a row that will be read soon. Unless it is inlined early, GCC sees a
/// function with no effect and drops the call.
template <class T>
[[gnu::always_inline]] inline void prefetch_row(BasicView<T> matrix, Index row) {
  constexpr Index kInLine = 64 / sizeof(T);
  for (Index j = 0; j < matrix.cols; j += kInLine) __builtin_prefetch(matrix.row(row) + j);
}

/// Below this many floats a matrix stays in the cache, and prefetching only costs time.
constexpr Index kCachedFloats = 1 << 16;
constexpr Index kPrefetchDistance = 6;

/// dots[p] = dot(a row of a, a row of b) for the live pairs of the range. Those are listed first:
/// skipping the others one by one would be a coin-toss branch.
template <class T, class Dot>
[[gnu::always_inline]] inline void for_live_pairs(const Pair* pairs, BasicView<T> a, BasicView<T> b,
                                                  float* dots, Range range, const Dot& dot) {
  constexpr Index kBatch = 256;
  Index live[kBatch];
  const bool prefetch = a.size() + b.size() > 2 * kCachedFloats;
  for (Index first = range.begin; first < range.end; first += kBatch) {
    Index count = 0;
    for (Index p = first; p < range.end && p < first + kBatch; ++p) {
      live[count] = p;
      count += pairs[p].first == kNone ? 0 : 1;
    }
    for (Index k = 0; k < count; ++k) {
      if (prefetch && k + kPrefetchDistance < count) {
        prefetch_row(a, pairs[live[k + kPrefetchDistance]].first);
        prefetch_row(b, pairs[live[k + kPrefetchDistance]].second);
      }
      const Pair pair = pairs[live[k]];
      dots[live[k]] = dot(a.row(pair.first), b.row(pair.second));
    }
  }
}

/// Rows this long are worked on a few columns at a time, so that those stay in the cache.
constexpr Index kWideRow = 512;

}  // namespace graphkeel

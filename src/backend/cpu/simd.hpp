// The vector kernels, each working on a range so that the caller decides about threads.
// A table holds the versions for the best instruction set of this processor.
#pragma once

#include "backend/kernel_arguments.hpp"

// Scalable vectors cannot be kept in arrays of accumulators; Arm uses NEON.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)

namespace graphkeel {

struct Range {
  Index begin;
  Index end;
};

/// Of `count` threads, the one that writes the rows whose number leaves `index` when divided.
struct Owner {
  std::uint32_t index;
  std::uint32_t count;  // a power of two
};

struct SparseKernels {
  void (*product)(const SparseProduct&, Range rows, Range cols);
  void (*scatter)(const Scatter&, Owner, Range cols);
  void (*hop)(const Hop&, Range rows);
  void (*hop_backward)(const HopBackward&, Range rows, float* d_mix);
};

struct RowKernels {
  void (*pair_dots)(const Pair*, ConstView a, ConstView b, float* dots, Range pairs);
  void (*sampled_product)(const SparseSlots&, ConstView a, ConstView b, Range rows);
  void (*column_sums)(ConstView, Range rows, float* sums);
  void (*softmax)(View, float* log_sums, Range rows);
  void (*unit)(const UnitRows&, Range rows);
  void (*unit_backward)(const UnitRowsBackward&, Range rows, float* d_direction);
  void (*adam)(const AdamStep&, Range values);
  void (*step_rows)(const RowStep&, Range listed);
};

constexpr Index kMaxGemmRows = 192;
constexpr Index kMaxGemmCols = 256;

/// The part of a product in `rows` x `cols`, summed over `depth` alone.
using GemmKernel = void (*)(const Gemm&, Range rows, Range cols, Range depth);

SparseKernels best_sparse_kernels();
RowKernels best_row_kernels();
GemmKernel best_gemm_kernel();

/// Asks the cache for a row that will be read soon. Unless it is inlined early, GCC sees a
/// function with no effect and drops the call.
[[gnu::always_inline]] inline void prefetch_row(ConstView matrix, Index row) {
  constexpr Index kFloatsInLine = 16;
  for (Index j = 0; j < matrix.cols; j += kFloatsInLine) __builtin_prefetch(matrix.row(row) + j);
}

/// Below this many floats a matrix stays in the cache, and prefetching only costs time.
constexpr Index kCachedFloats = 1 << 16;
constexpr Index kPrefetchDistance = 6;
/// Rows this long are worked on a few columns at a time, so that those stay in the cache.
constexpr Index kWideRow = 512;

}  // namespace graphkeel

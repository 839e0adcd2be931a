// The dense product. b is packed into panels two vectors wide, each of which stays in the
// first-level cache while six rows of a at a time are broadcast against it: twelve accumulators in
// registers. a is packed only when it is transposed, which suits tall, thin products. After a ReLU
// most of a is zeros, and only its other entries are broadcast, a row at a time.
#include <algorithm>
#include <bit>

#include "core/matrix.hpp"
#include "core/storage.hpp"
#include "device/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/simd_gemm.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphkeel::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kWide;
constexpr auto kLanes = static_cast<Index>(hn::MaxLanes(kWide));
constexpr Index kPanelWidth = 2 * kLanes;
constexpr Index kPanelDepth = 256;
constexpr Index kPanelStride = (kPanelDepth + 1) * kPanelWidth;  // off the cache's own period
constexpr int kTileRows = 6;

/// The part of a product that is being summed.
struct Slab {
  Range rows;
  Range cols;
  Index level;  // where its depth starts
  Index depth;
  bool add;
};

/// Four columns of a panel from four rows of b, by transposing squares of four.
HWY_INLINE void pack_four(const float* from, Index step, Index depth, float alpha, float* to) {
  Index k = 0;
#if HWY_TARGET != HWY_SCALAR
  const hn::Full128<float> d;
  for (; k + 4 <= depth; k += 4) {
    const auto load = [&](Index r) HWY_ATTR {
      return hn::LoadU(d, from + r * step + k) * hn::Set(d, alpha);
    };
    const auto low02 = hn::InterleaveLower(d, load(0), load(2));
    const auto high02 = hn::InterleaveUpper(d, load(0), load(2));
    const auto low13 = hn::InterleaveLower(d, load(1), load(3));
    const auto high13 = hn::InterleaveUpper(d, load(1), load(3));
    hn::Store(hn::InterleaveLower(d, low02, low13), d, to + k * kPanelWidth);
    hn::Store(hn::InterleaveUpper(d, low02, low13), d, to + (k + 1) * kPanelWidth);
    hn::Store(hn::InterleaveLower(d, high02, high13), d, to + (k + 2) * kPanelWidth);
    hn::Store(hn::InterleaveUpper(d, high02, high13), d, to + (k + 3) * kPanelWidth);
  }
#endif
  for (; k < depth; ++k) {
    for (Index r = 0; r < 4; ++r) to[k * kPanelWidth + r] = alpha * from[r * step + k];
  }
}

/// alpha b, panel after panel, padded with zeros.
void pack_b(const Gemm& g, const Slab& slab, float* panels) {
  const ConstView b = g.b.stored;
  const float alpha = g.alpha;
  const Index width = slab.cols.end - slab.cols.begin;
  const auto place = [&](Index j) {
    return panels + j / kPanelWidth * kPanelStride + j % kPanelWidth;
  };
  const Index fours = kPanelWidth >= 4 ? width / 4 * 4 : 0;
  const Index whole = g.b.transposed ? fours : width / kLanes * kLanes;
  if (g.b.transposed) {
    for (Index j = 0; j < whole; j += 4)
      pack_four(&b(slab.cols.begin + j, slab.level), b.cols, slab.depth, alpha, place(j));
  } else {
    for (Index k = 0; k < slab.depth; ++k) {
      const float* row = &b(slab.level + k, slab.cols.begin);
      for (Index j = 0; j < whole; j += kLanes) {
        __builtin_prefetch(row + 4 * b.cols + j);
        hn::Store(hn::LoadU(kWide, row + j) * hn::Set(kWide, alpha), kWide,
                  place(j) + k * kPanelWidth);
      }
    }
  }
  for (Index j = whole; j < width || j % kPanelWidth != 0; ++j) {
    const Index column = slab.cols.begin + j;
    float* to = place(j);
    for (Index k = 0; k < slab.depth; ++k) {
      const Index level = slab.level + k;
      to[k * kPanelWidth] =
          j >= width ? 0 : alpha * (g.b.transposed ? b(column, level) : b(level, column));
    }
  }
}

/// The columns of a transposed a, in strips of kTileRows.
void pack_a(ConstView a, const Slab& slab, float* strips) {
  const Index count = slab.rows.end - slab.rows.begin;
  for (Index k = 0; k < slab.depth; ++k) {
    const float* from = &a(slab.level + k, slab.rows.begin);
    float* to = strips + k * kTileRows;
    Index i = 0;
    for (; i + kTileRows <= count; i += kTileRows)
      hwy::CopyBytes<kTileRows * sizeof(float)>(from + i, to + i * slab.depth);
    for (Index r = 0; i + r < count; ++r) to[i * slab.depth + r] = from[i + r];
  }
}

struct Tile {
  const float* a;
  Index row_step;
  const float* panel;
  const float* bias;
  float* out;
  Index out_step;
  Index width;
};

template <int kRows, Index kDepthStep>
HWY_INLINE void multiply_tile(const Tile& tile, const Slab& slab) {
  const Index row_step = kDepthStep == 1 ? tile.row_step : 1;
  hn::Vec<decltype(kWide)> left[kRows];
  hn::Vec<decltype(kWide)> right[kRows];
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    left[r] = hn::Load(kWide, tile.bias);
    right[r] = hn::Load(kWide, tile.bias + kLanes);
    __builtin_prefetch(tile.out + r * tile.out_step + kPanelWidth - 1, 1);
  }
#pragma GCC unroll 2
  for (Index k = 0; k < slab.depth; ++k) {
    const auto b_left = hn::Load(kWide, tile.panel + k * kPanelWidth);
    const auto b_right = hn::Load(kWide, tile.panel + k * kPanelWidth + kLanes);
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(kWide, tile.a[k * kDepthStep + r * row_step]);
      left[r] = hn::MulAdd(factor, b_left, left[r]);
      right[r] = hn::MulAdd(factor, b_right, right[r]);
    }
  }
  const bool add = slab.add;
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    float* out = tile.out + r * tile.out_step;
    if (tile.width == kPanelWidth) {
      hn::StoreU(add ? left[r] + hn::LoadU(kWide, out) : left[r], kWide, out);
      out += kLanes;
      hn::StoreU(add ? right[r] + hn::LoadU(kWide, out) : right[r], kWide, out);
    } else {
      HWY_ALIGN float sums[kPanelWidth];
      hn::Store(left[r], kWide, sums);
      hn::Store(right[r], kWide, sums + kLanes);
      for (Index j = 0; j < tile.width; ++j) out[j] = add ? out[j] + sums[j] : sums[j];
    }
  }
}

/// Every row of the slab against one panel. kDepthStep is 1, or kTileRows for a packed a.
template <Index kDepthStep>
HWY_NOINLINE void multiply_panel(Tile tile, const Slab slab) {
  Index left = slab.rows.end - slab.rows.begin;
  for (; left >= kTileRows; left -= kTileRows) {
    multiply_tile<kTileRows, kDepthStep>(tile, slab);
    tile.a += kTileRows * tile.row_step;
    tile.out += kTileRows * tile.out_step;
  }
  for (; left >= 2; left -= 2) {
    multiply_tile<2, kDepthStep>(tile, slab);
    tile.a += 2 * (kDepthStep == 1 ? tile.row_step : 1);
    tile.out += 2 * tile.out_step;
  }
  if (left == 1) multiply_tile<1, kDepthStep>(tile, slab);
}

constexpr Index kPanelFloats = kMaxGemmCols / kPanelWidth * kPanelStride;

/// Room for the panels, and then for the strips.
float* packing_room() {
  thread_local Matrix scratch = [] {
    const StorageScope uncapped({});  // it outlives the work, and a fork
    return Matrix(1, kPanelFloats + kMaxGemmRows * kPanelDepth);
  }();
  return scratch.row(0);
}

void multiply(const Gemm& g, Range rows, Range cols, Range depth) {
  float* panels = packing_room();
  float* strips = panels + kPanelFloats;
  Slab slab{rows, cols, depth.begin, 0, false};
  do {  // once even at depth 0, which still writes the bias
    slab.depth = HWY_MIN(kPanelDepth, depth.end - slab.level);
    slab.add = g.write == Write::add || slab.level > depth.begin;
    pack_b(g, slab, panels);
    if (g.a.transposed) pack_a(g.a.stored, slab, strips);
    for (Index column = cols.begin; column < cols.end; column += kPanelWidth) {
      const Index width = HWY_MIN(kPanelWidth, cols.end - column);
      HWY_ALIGN float bias[kPanelWidth] = {};
      for (Index j = 0; j < width && g.bias != nullptr && slab.level == 0; ++j)
        bias[j] = g.bias[column + j];
      const float* panel = panels + (column - cols.begin) / kPanelWidth * kPanelStride;
      float* out = g.out.row(rows.begin) + column;
      if (g.a.transposed) {
        multiply_panel<kTileRows>({strips, slab.depth, panel, bias, out, g.out.cols, width}, slab);
      } else {
        const float* a = g.a.stored.row(rows.begin) + slab.level;
        multiply_panel<1>({a, g.a.stored.cols, panel, bias, out, g.out.cols, width}, slab);
      }
    }
    slab.level += kPanelDepth;
  } while (slab.level < depth.end);
}

// A row of a rectified a meets four panels at once, as many levels deep as a mask has bits.
constexpr int kRowVectors = 8;
constexpr Index kRowWidth = kRowVectors * kLanes;
constexpr Index kMaskDepth = 64;

/// For each row of the slab, a bit for each level at which a is not zero.
void mark_entries(const Operand& a, const Slab& slab, std::uint64_t* masks) {
  const Index count = slab.rows.end - slab.rows.begin;
  std::fill_n(masks, count, 0);
  for (Index k = 0; k < slab.depth && a.transposed; ++k) {
    const float* from = &a.stored(slab.level + k, slab.rows.begin);
    for (Index i = 0; i < count; ++i) masks[i] |= std::uint64_t{from[i] != 0} << k;
  }
  for (Index i = 0; i < count && !a.transposed; ++i) {
    const float* from = &a.stored(slab.rows.begin + i, slab.level);
    Index k = 0;
    for (; k + kLanes <= slab.depth; k += kLanes) {
      std::uint8_t bits[8] = {};
      hn::StoreMaskBits(kWide, hn::Not(hn::LoadU(kWide, from + k) == hn::Zero(kWide)), bits);
      masks[i] |= std::uint64_t{bits[0]} << k | std::uint64_t{bits[1]} << 8 << k;
    }
    for (; k < slab.depth; ++k) masks[i] |= std::uint64_t{from[k] != 0} << k;
  }
}

/// out[0..kRowWidth) += a[k * step] * row k of the panels, for each bit k of the mask.
HWY_INLINE void add_marked(std::uint64_t mask, const float* a, Index step, const float* panels,
                           float* out) {
  hn::Vec<decltype(kWide)> sums[kRowVectors];
#pragma GCC unroll 8
  for (int v = 0; v < kRowVectors; ++v) sums[v] = hn::LoadU(kWide, out + v * kLanes);
  for (; mask != 0; mask &= mask - 1) {
    const Index k = std::countr_zero(mask);
    const auto factor = hn::Set(kWide, a[k * step]);
    const float* b = panels + k * kPanelWidth;
    asm("" : "+r"(b));  // or GCC keeps a pointer for each vector, and runs out of registers
#pragma GCC unroll 8
    for (int v = 0; v < kRowVectors; ++v) {
      const auto term = hn::Load(kWide, b + v / 2 * kPanelStride + v % 2 * kLanes);
      sums[v] = hn::MulAdd(factor, term, sums[v]);
    }
  }
#pragma GCC unroll 8
  for (int v = 0; v < kRowVectors; ++v) hn::StoreU(sums[v], kWide, out + v * kLanes);
}

void multiply_rectified(const Gemm& g, Range rows, Range cols) {
  float* panels = packing_room();
  for (Index i = rows.begin; i < rows.end; ++i) {
    float* out = g.out.row(i);
    if (g.write == Write::replace) std::fill(out + cols.begin, out + cols.end, 0.0F);
    for (Index j = cols.begin; j < cols.end && g.bias != nullptr; ++j) out[j] += g.bias[j];
  }
  const Index row_step = g.a.transposed ? 1 : g.a.stored.cols;
  const Index step = g.a.transposed ? g.a.stored.cols : 1;
  const View all = g.out;
  std::uint64_t masks[kMaxRectifiedRows];
  for (Index level = 0; level < g.a.cols(); level += kMaskDepth) {
    const Slab slab{rows, cols, level, HWY_MIN(kMaskDepth, g.a.cols() - level), true};
    pack_b(g, slab, panels);
    mark_entries(g.a, slab, masks);
    const float* a = g.a.stored.data + level * step;
    for (Index column = cols.begin; column < cols.end; column += kRowWidth) {
      const Index width = HWY_MIN(kRowWidth, cols.end - column);
      const float* b = panels + (column - cols.begin) / kPanelWidth * kPanelStride;
      float edge[kRowWidth] = {};  // beyond the width, it sums what earlier panels left
      for (Index i = rows.begin; i < rows.end; ++i) {
        const std::uint64_t mask = masks[i - rows.begin];
        float* out = all.row(i) + column;
        if (i + 2 < rows.end) prefetch_row(ConstView{out + 2 * all.cols, 1, kRowWidth}, 0);
        if (mask == 0) continue;
        if (width < kRowWidth) std::copy_n(out, width, edge);
        add_marked(mask, a + i * row_step, step, b, width < kRowWidth ? edge : out);
        if (width < kRowWidth) std::copy_n(edge, width, out);
      }
    }
  }
}

GemmKernels gemm_kernels() { return {multiply, multiply_rectified}; }

}  // namespace
}  // namespace graphkeel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphkeel {
HWY_EXPORT(gemm_kernels);
GemmKernels best_gemm_kernels() { return HWY_DYNAMIC_DISPATCH(gemm_kernels)(); }
}  // namespace graphkeel
#endif

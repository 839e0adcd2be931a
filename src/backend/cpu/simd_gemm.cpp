// The dense product. A panel of b, two vectors wide, is packed to stay in the first-level cache,
// and six rows of a at a time are broadcast against it: twelve accumulators in registers.
// a is never packed, which suits the tall, thin products of a graph model.
#include "backend/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "backend/cpu/simd_gemm.cpp"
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
constexpr int kTileRows = 6;

struct Panel {
  HWY_ALIGN float values[kPanelDepth * kPanelWidth];  // alpha b, padded with zeros
  HWY_ALIGN float bias[kPanelWidth];
  Index column;
  Index width;
  Index level;  // where its depth starts
  Index depth;
  bool add;
};

void pack(const Gemm& g, Panel& panel) {
  const ConstView b = g.b.stored;
  const float alpha = g.alpha;
  const Index width = panel.width;
  for (Index k = 0; k < panel.depth; ++k) {
    float* row = panel.values + k * kPanelWidth;
    if (g.b.transposed) {
      for (Index j = 0; j < width; ++j) row[j] = alpha * b(panel.column + j, panel.level + k);
    } else {
      for (Index j = 0; j < width; ++j) row[j] = alpha * b(panel.level + k, panel.column + j);
    }
    for (Index j = width; j < kPanelWidth; ++j) row[j] = 0;
  }
  const bool biased = g.bias != nullptr && panel.level == 0;
  for (Index j = 0; j < kPanelWidth; ++j) {
    panel.bias[j] = biased && j < width ? g.bias[panel.column + j] : 0;
  }
}

template <int kRows>
HWY_INLINE void multiply_tile(const Gemm& g, const Panel& panel, Index first_row) {
  const Index row_step = g.a.transposed ? 1 : g.a.stored.cols;
  const Index depth_step = g.a.transposed ? g.a.stored.cols : 1;
  const float* a = g.a.stored.data + first_row * row_step + panel.level * depth_step;
  hn::Vec<decltype(kWide)> left[kRows];
  hn::Vec<decltype(kWide)> right[kRows];
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    left[r] = hn::Load(kWide, panel.bias);
    right[r] = hn::Load(kWide, panel.bias + kLanes);
  }
  for (Index k = 0; k < panel.depth; ++k) {
    const auto b_left = hn::Load(kWide, panel.values + k * kPanelWidth);
    const auto b_right = hn::Load(kWide, panel.values + k * kPanelWidth + kLanes);
#pragma GCC unroll 6
    for (int r = 0; r < kRows; ++r) {
      const auto factor = hn::Set(kWide, a[k * depth_step + r * row_step]);
      left[r] = hn::MulAdd(factor, b_left, left[r]);
      right[r] = hn::MulAdd(factor, b_right, right[r]);
    }
  }
  const View result = g.out;
#pragma GCC unroll 6
  for (int r = 0; r < kRows; ++r) {
    float* out = result.row(first_row + r) + panel.column;
    if (panel.width == kPanelWidth) {
      hn::StoreU(panel.add ? left[r] + hn::LoadU(kWide, out) : left[r], kWide, out);
      out += kLanes;
      hn::StoreU(panel.add ? right[r] + hn::LoadU(kWide, out) : right[r], kWide, out);
    } else {
      HWY_ALIGN float sums[kPanelWidth];
      hn::Store(left[r], kWide, sums);
      hn::Store(right[r], kWide, sums + kLanes);
      for (Index j = 0; j < panel.width; ++j) out[j] = panel.add ? out[j] + sums[j] : sums[j];
    }
  }
}

void multiply(const Gemm& g, Range rows, Range cols, Range depth) {
  Panel panel;
  panel.level = depth.begin;
  do {  // once even at depth 0, which still writes the bias
    panel.depth = HWY_MIN(kPanelDepth, depth.end - panel.level);
    panel.add = g.write == Write::add || panel.level > depth.begin;
    for (panel.column = cols.begin; panel.column < cols.end; panel.column += kPanelWidth) {
      panel.width = HWY_MIN(kPanelWidth, cols.end - panel.column);
      pack(g, panel);
      Index i = rows.begin;
      for (; i + kTileRows <= rows.end; i += kTileRows) multiply_tile<kTileRows>(g, panel, i);
      for (; i + 4 <= rows.end; i += 4) multiply_tile<4>(g, panel, i);
      for (; i < rows.end; ++i) multiply_tile<1>(g, panel, i);
    }
    panel.level += kPanelDepth;
  } while (panel.level < depth.end);
}

GemmKernel gemm_kernel() { return multiply; }

}  // namespace
}  // namespace graphkeel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphkeel {
HWY_EXPORT(gemm_kernel);
GemmKernel best_gemm_kernel() { return HWY_DYNAMIC_DISPATCH(gemm_kernel)(); }
}  // namespace graphkeel
#endif

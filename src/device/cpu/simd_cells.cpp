// The one loop over cell functors, which the compiler vectorises for each instruction set.
#include "device/cpu/simd.hpp"
#include "device/functors.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/simd_cells.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

HWY_BEFORE_NAMESPACE();
namespace graphkeel::HWY_NAMESPACE {
namespace {

template <class Functor>
[[gnu::flatten]] void loop(const Functor& shared, Index cols, Range cells, float* sums) {
  const Functor functor = shared;  // a copy, which no store through its pointers can change
  float loss = 0;
  float d_scale = 0;
  float d_bias = 0;
  for (Index i = cells.begin / cols; i * cols < cells.end; ++i) {
    const Index first = HWY_MAX(cells.begin - i * cols, 0);
    const Index last = HWY_MIN(cells.end - i * cols, cols);
    const auto row = [&] {
      if constexpr (requires { functor.row(i); }) {
        return functor.row(i);
      } else {
        return [&functor, i](Index j) { return functor(i, j); };
      }
    }();
#pragma omp simd reduction(+ : loss, d_scale, d_bias)
    for (Index j = first; j < last; ++j) {
      const auto [own_loss, own_scale, own_bias] = row(j);
      loss += own_loss;
      d_scale += own_scale;
      d_bias += own_bias;
    }
  }
  sums[0] = loss;
  sums[1] = d_scale;
  sums[2] = d_bias;
}

void loop_over_cells(CellWork work, Index cols, Range cells, float* sums) {
  std::visit([&](const auto* functor) { loop(*functor, cols, cells, sums); }, work);
}

CellLoop cell_loop() { return loop_over_cells; }

}  // namespace
}  // namespace graphkeel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphkeel {
HWY_EXPORT(cell_loop);
CellLoop best_cell_loop() { return HWY_DYNAMIC_DISPATCH(cell_loop)(); }
}  // namespace graphkeel
#endif

// The one loop over item functors. The compiler vectorises what it can of them.
#include "device/cpu/simd.hpp"
#include "device/functors.hpp"

namespace graphkeel {

void loop_over_items(ItemWork work, Range items, float* sums) {
  std::visit(
      [&](const auto* shared) {
        const auto functor = *shared;  // a copy, which no store through its pointers can change
        ItemSums total;
        for (Index i = items.begin; i < items.end; ++i) {
          ItemSums item;
          if constexpr (TakesWarp<decltype(functor)>) {
            item = functor(i, OneLane());
          } else {
            item = functor(i);
          }
          total.loss += item.loss;
          total.d_scale += item.d_scale;
          total.d_bias += item.d_bias;
        }
        sums[0] = total.loss;
        sums[1] = total.d_scale;
        sums[2] = total.d_bias;
      },
      work);
}

}  // namespace graphkeel

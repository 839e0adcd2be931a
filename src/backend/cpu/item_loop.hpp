#pragma once

#include "backend/cpu/simd.hpp"
#include "backend/item_work.hpp"

namespace graphkeel {

/// Runs `work` on a range of items, and writes their three ItemSums to `sums`.
void run_items(const ItemWork& work, Range items, float* sums);

}  // namespace graphkeel

// The loops over functors. Each writes the three ItemSums of its range to `sums`.
#pragma once

#include "device/cpu/simd.hpp"
#include "device/item_work.hpp"

namespace graphkeel {

void loop_over_items(ItemWork work, Range items, float* sums);

/// `cells` counts along the rows of a matrix with `cols` columns.
using CellLoop = void (*)(CellWork work, Index cols, Range cells, float* sums);
CellLoop best_cell_loop();

}  // namespace graphkeel

#pragma once

#include <functional>

#include "core/types.hpp"
#include "graphkeel/monitor.hpp"

namespace graphkeel {

/// Calls work(first, count) for each block of `total` items in turn. The block that starts at
/// `first` ends at end_of(first). What the blocks report on this thread shows as the progress of
/// the whole.
void for_blocks(Index total, const std::function<Index(Index)>& end_of,
                const std::function<void(Index, Index)>& work);

/// Progress of the calling thread, as that of the blocks that it is in, if it is in any.
Progress among_blocks(Progress progress);

}  // namespace graphkeel

// On small pages, a large block takes several times as long to fill, or to read in random order.
#pragma once

#include <cstddef>

#include "core/types.hpp"

namespace graphkeel {

constexpr Index kHugePage = Index{2} << 20;

/// Zeroed, and on a huge page. munmap() with the same size returns it to the system.
void* map_huge(Index bytes);

/// Asks for huge pages under as much of a block from the heap as they can cover. Returns `start`.
void* on_huge_pages(void* start, std::size_t bytes);

}  // namespace graphkeel

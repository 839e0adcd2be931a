#include "core/huge_pages.hpp"

#include <sys/mman.h>
#include <unistd.h>

#include <memory>
#include <new>

namespace graphkeel {

void* map_huge(Index bytes) {
  const Index page = sysconf(_SC_PAGESIZE);
  const std::size_t kept = (bytes + page - 1) / page * page;
  std::size_t room = kept + kHugePage;
  void* block = mmap(nullptr, room, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (block == MAP_FAILED) throw std::bad_alloc();
  void* start = block;
  std::align(kHugePage, kept, start, room);
  if (start != block) munmap(block, kept + kHugePage - room);
  munmap(static_cast<char*>(start) + kept, room - kept);
  madvise(start, kept, MADV_HUGEPAGE);
  return start;
}

void* on_huge_pages(void* start, std::size_t bytes) {
  if (void* first = start; std::align(kHugePage, kHugePage, first, bytes) != nullptr)
    madvise(first, bytes / kHugePage * kHugePage, MADV_HUGEPAGE);
  return start;
}

}  // namespace graphkeel

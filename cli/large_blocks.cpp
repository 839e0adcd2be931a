// The command and the Python module replace operator new, so that a cap on memory holds for every
// vector and string of theirs. The library does not: that choice belongs to a program.
#include <cstdlib>
#include <new>

#include "core/paging.hpp"

void* operator new(std::size_t bytes) {
  void* block = graphkeel::allocate_paged(bytes);
  if (block == nullptr) block = std::malloc(bytes > 0 ? bytes : 1);
  if (block == nullptr) throw std::bad_alloc();
  return block;
}

void operator delete(void* block) noexcept {
  if (!graphkeel::free_paged(block)) std::free(block);
}

void operator delete(void* block, std::size_t /*bytes*/) noexcept { operator delete(block); }

#pragma once

#include <sys/mman.h>

#include <memory>
#include <span>

#include "core/array.hpp"
#include "core/types.hpp"

namespace graphkeel {

constexpr Index kHugePage = Index{2} << 20;

/// Zeroed, and on a huge page. munmap() with the same size returns it to the system.
void* map_huge(Index bytes);

/// reserve(), for an empty vector or string that may be large. On small pages, filling it in random
/// order takes several times as long.
template <class Values>
void reserve_huge(Values& values, Index count) {
  values.reserve(count);
  void* start = values.data();
  std::size_t room = count * sizeof(values[0]);
  if (std::align(kHugePage, kHugePage, start, room) != nullptr)
    madvise(start, room / kHugePage * kHugePage, MADV_HUGEPAGE);
}

template <class T>
void resize_huge(Array<T>& values, Index count) {
  reserve_huge(values, count);
  values.resize(count);
}

template <class T>
Array<T> huge_copy(std::span<const T> values) {
  Array<T> copy;
  reserve_huge(copy, std::ssize(values));
  copy.assign(values.begin(), values.end());
  return copy;
}

}  // namespace graphkeel

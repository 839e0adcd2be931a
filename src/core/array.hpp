// Vectors and strings whose large blocks come from the Storage of the work at hand.
#pragma once

#include <cstddef>
#include <initializer_list>
#include <iterator>
#include <new>
#include <string>
#include <type_traits>
#include <vector>

namespace graphkeel {

/// Smaller blocks always come from the heap, and no cap counts them.
constexpr std::size_t kMinStoredBytes = 32 << 10;

/// From Storage::current(), for blocks of at least kMinStoredBytes. Any thread may free them.
[[gnu::malloc]] void* allocate_stored(std::size_t bytes);
void free_stored(void* start) noexcept;

template <class T>
struct StorageAllocator {
  using value_type = T;

  StorageAllocator() = default;
  template <class Other>
  StorageAllocator(const StorageAllocator<Other>& /*other*/) {}

  T* allocate(std::size_t count) {
    // A scratch file is shared with a forked child, so it must hold no pointer to the heap.
    static_assert(std::is_trivially_destructible_v<T>, "An Array holds plain data.");
    static_assert(alignof(T) <= alignof(std::max_align_t));
    const std::size_t bytes = count * sizeof(T);
    return static_cast<T*>(bytes < kMinStoredBytes ? ::operator new(bytes)
                                                   : allocate_stored(bytes));
  }
  void deallocate(T* start, std::size_t count) noexcept {
    count * sizeof(T) < kMinStoredBytes ? ::operator delete(start) : free_stored(start);
  }

  friend bool operator==(const StorageAllocator&, const StorageAllocator&) = default;
};

/// A std::vector of plain data, which under a cap on memory may be in a scratch file.
template <class T>
class Array : public std::vector<T, StorageAllocator<T>> {
 public:
  using std::vector<T, StorageAllocator<T>>::vector;
  Array(std::initializer_list<T> values) : std::vector<T, StorageAllocator<T>>(values) {}
};

template <class T>
Array(std::size_t, T) -> Array<T>;
template <std::input_iterator Iterator>
Array(Iterator, Iterator) -> Array<std::iter_value_t<Iterator>>;

/// An Array where T is plain data, and else a std::vector.
template <class T>
using ArrayOrVector =
    std::conditional_t<std::is_trivially_destructible_v<T>, Array<T>, std::vector<T>>;

/// A string that may be as large as a file.
using Bytes = std::basic_string<char, std::char_traits<char>, StorageAllocator<char>>;

}  // namespace graphkeel

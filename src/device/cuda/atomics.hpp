// Atomic operations, on the GPU and in the tests' emulation of it. Each returns the old value.
#pragma once

#include <atomic>

#include "core/types.hpp"

namespace graphkeel::grid {

template <class T>
GK_HOST_DEVICE T atomic_add(T* to, T value) {
#ifdef __CUDA_ARCH__
  return atomicAdd(to, value);
#else
  return std::atomic_ref(*to).fetch_add(value);
#endif
}

GK_HOST_DEVICE inline std::int32_t atomic_exchange(std::int32_t* to, std::int32_t value) {
#ifdef __CUDA_ARCH__
  return atomicExch(to, value);
#else
  return std::atomic_ref(*to).exchange(value);
#endif
}

}  // namespace graphkeel::grid

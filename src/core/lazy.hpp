#pragma once

#include <atomic>
#include <mutex>
#include <optional>

#include "core/out_of_step.hpp"

namespace graphkeel {

/// A value that is computed on first use, once, whichever thread asks.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) const {
    if (const T* made = made_.load(std::memory_order_acquire)) return *made;
    const std::scoped_lock lock(mutex_);
    const OutOfStep alone;
    if (!value_) made_.store(&value_.emplace(make()), std::memory_order_release);
    return *value_;
  }

 private:
  mutable std::atomic<const T*> made_ = nullptr;  // so that readers share no lock
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace graphkeel

#pragma once

#include <mutex>
#include <optional>

namespace graphkeel {

/// A value that is computed on first use, once, whichever thread asks.
template <class T>
class Lazy {
 public:
  template <class Make>
  const T& get(const Make& make) const {
    const std::scoped_lock lock(mutex_);
    if (!value_) value_.emplace(make());
    return *value_;
  }

 private:
  mutable std::mutex mutex_;
  mutable std::optional<T> value_;
};

}  // namespace graphkeel

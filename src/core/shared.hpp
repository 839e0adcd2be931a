// Values that never change, and whose copies share them.
#pragma once

#include <algorithm>
#include <functional>
#include <initializer_list>
#include <memory>
#include <mutex>
#include <span>

#include "core/array.hpp"
#include "core/types.hpp"

namespace graphkeel {

/// A span that keeps its owner alive, be that a vector or a mapped file.
template <class T>
class SharedArray {
 public:
  using value_type = T;
  using const_iterator = const T*;

  SharedArray() = default;
  SharedArray(std::shared_ptr<const void> owner, std::span<const T> values)
      : owner_(std::move(owner)), values_(values) {}
  SharedArray(Array<T> values) {
    const auto owner = std::make_shared<const Array<T>>(std::move(values));
    *this = SharedArray(owner, *owner);
  }
  SharedArray(std::initializer_list<T> values) : SharedArray(Array<T>(values)) {}

  const T* begin() const { return values_.data(); }
  const T* end() const { return begin() + size(); }
  std::size_t size() const { return values_.size(); }
  bool empty() const { return values_.empty(); }
  const T& operator[](Index i) const { return values_[i]; }

  Array<T> copy() const { return {begin(), end()}; }
  std::shared_ptr<const void> storage() const { return {owner_, begin()}; }

  friend bool operator==(const SharedArray& a, const SharedArray& b) {
    return std::ranges::equal(a, b);
  }

 private:
  std::shared_ptr<const void> owner_;
  std::span<const T> values_;
};

template <class T>
class Shared {
 public:
  Shared(T value = {}) : cell_(std::make_shared<Cell>()) { cell_->value = std::move(value); }

  /// Made when any copy is first read, by whichever thread.
  static Shared deferred(std::function<T()> make) {
    Shared shared;
    shared.cell_->make = std::move(make);
    return shared;
  }

  const T& operator*() const {
    if (cell_->make) std::call_once(cell_->made, [&] { cell_->value = cell_->make(); });
    return cell_->value;
  }
  const T* operator->() const { return &**this; }

 private:
  struct Cell {
    T value;
    std::function<T()> make;
    std::once_flag made;
  };

  std::shared_ptr<Cell> cell_;
};

}  // namespace graphkeel

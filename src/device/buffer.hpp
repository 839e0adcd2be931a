// Arrays in a backend's memory. Host code reaches them only by upload and download.
#pragma once

#include <span>

#include "core/matrix.hpp"
#include "device/backend.hpp"

namespace graphkeel {

template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(Backend& backend, Index size)
      : backend_(&backend), storage_(backend.allocate(bytes(size))), size_(size) {}
  Buffer(Backend& backend, const Array<T>& values) : Buffer(backend, std::ssize(values)) {
    upload(values);
  }

  T* data() const { return static_cast<T*>(storage_.get()); }
  Index size() const { return size_; }
  BasicView<T> column() const { return {data(), size_, 1}; }

  /// Fills the start of the buffer.
  void upload(std::span<const T> values) {
    backend_->copy(data(), values.data(), bytes(std::ssize(values)));
  }
  Array<T> download() const {
    Array<T> values(size_);
    backend_->copy(values.data(), data(), bytes(size_));
    return values;
  }

 private:
  static Index bytes(Index count) { return count * Index{sizeof(T)}; }

  Backend* backend_ = nullptr;
  std::shared_ptr<void> storage_;
  Index size_ = 0;
};

/// A View that owns its memory.
class DeviceMatrix : public View {
 public:
  DeviceMatrix(Backend& backend, Index row_count, Index col_count)
      : View{nullptr, row_count, col_count}, storage_(backend, row_count * col_count) {
    data = storage_.data();
  }

 private:
  Buffer<float> storage_;
};

inline Matrix download(Backend& backend, ConstView from) {
  Matrix host(from.rows, from.cols);
  backend.copy(host.row(0), from.data, from.size() * Index{sizeof(float)});
  return host;
}

inline void upload(Backend& backend, ConstView host, View to) {
  backend.copy(to.data, host.data, host.size() * Index{sizeof(float)});
}

}  // namespace graphkeel

#include "device/shared_device.hpp"

#include <algorithm>
#include <exception>

namespace graphkeel {

bool SharedDevice::try_gemm(const Gemm& product) {
  const bool adds = product.write == Write::add;
  const Index inputs = product.a.stored.size() + product.b.stored.size();
  const Index copied = inputs + (adds ? 2 : 1) * product.out.size();
  const Index multiplications = product.out.size() * product.a.cols();
  if (multiplications < std::max(config_.min_multiplications, config_.min_per_float * copied))
    return false;

  constexpr Index kAlignment = 64;  // floats: cuBLAS is quickest on multiples of 256 bytes
  const std::scoped_lock lock(mutex_);
  if (!reserve(inputs + product.out.size() + product.out.cols + 4 * kAlignment)) return false;
  float* next = room_.data();
  const auto place = [&](ConstView host, bool is_read) {
    const View placed{next, host.rows, host.cols};
    next += chunk_count(host.size(), kAlignment) * kAlignment;
    if (is_read) upload(*backend_, host, placed);
    return placed;
  };
  Gemm there = product;
  there.a.stored = place(product.a.stored, true);
  there.b.stored = place(product.b.stored, true);
  there.out = place(product.out, adds);
  if (product.bias != nullptr) there.bias = place({product.bias, 1, product.out.cols}, true).data;
  backend_->gemm(there);
  backend_->copy(product.out.data, there.out.data, product.out.size() * Index{sizeof(float)});
  return true;
}

void SharedDevice::use(const std::function<void(Backend&)>& work) {
  const std::scoped_lock lock(mutex_);
  work(*backend_);
}

void on_device(const Context& context, const std::function<void(Backend&)>& work) {
  if (SharedDevice* device = context.device()) return device->use(work);
  work(*make_cpu_backend(context));
}

bool SharedDevice::reserve(Index floats) {
  if (floats <= room_.size()) return true;
  room_ = {};  // first, so that two are never on the device
  try {
    room_ = Buffer<float>(*backend_, floats);
  } catch (const std::exception&) {
    return false;  // only trying tells, since other processes share the card
  }
  return true;
}

}  // namespace graphkeel

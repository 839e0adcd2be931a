#pragma once

#include <memory>
#include <mutex>

#include "device/buffer.hpp"

namespace graphkeel {

/// Which dense products repay their copies. These are estimates: none was timed on a GPU.
struct OffloadConfig {
  Index min_multiplications = 1 << 26;  ///< fewer take the host no longer than the round trip
  Index min_per_float = 64;             ///< multiplications for each float that is copied
};

/// A GPU that a Context carries. The host backends of that context send it their large products.
class SharedDevice {
 public:
  explicit SharedDevice(std::unique_ptr<Backend> backend, OffloadConfig config = {})
      : backend_(std::move(backend)), config_(config) {}

  /// Computes a product of host matrices. False, with nothing written, if the product is too small
  /// or the device lacks room. Any thread may call it; the products run one at a time.
  bool try_gemm(const Gemm& product);

  /// Calls `work` with the GPU to itself. It must start no parallel loop on the host, whose thread
  /// might take up another's product and wait for the GPU.
  void use(const std::function<void(Backend&)>& work);

 private:
  bool reserve(Index floats);

  std::unique_ptr<Backend> backend_;
  OffloadConfig config_;
  std::mutex mutex_;
  Buffer<float> room_;  // kept between products, since allocating on a GPU is slow
};

/// Calls `work` with the context's GPU if it has one, as SharedDevice::use() does, and else with
/// its threads.
void on_device(const Context& context, const std::function<void(Backend&)>& work);

}  // namespace graphkeel

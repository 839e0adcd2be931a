#include "support/emulated_gpu.hpp"

#include <sys/mman.h>

#include <barrier>
#include <cstring>
#include <numeric>
#include <thread>

#include "device/cuda/grid_backend.hpp"
#include "graphkeel/error.hpp"

namespace graphkeel {
namespace {

struct EmulatedWarp {
  Index lane;
  Index width;
  std::barrier<>* meeting;
  std::vector<float>* values;

  std::vector<float> exchange(float value) const {
    (*values)[lane] = value;
    meeting->arrive_and_wait();
    std::vector<float> all = *values;
    meeting->arrive_and_wait();
    return all;
  }
  float sum(float value) const {
    if (width == 1) return value;
    const std::vector<float> all = exchange(value);
    return std::accumulate(all.begin(), all.end(), 0.0F);
  }
  float max(float value) const { return width == 1 ? value : std::ranges::max(exchange(value)); }
};

class EmulatedDevice {
 public:
  explicit EmulatedDevice(int lanes)
      : lanes_(lanes),
        arena_(static_cast<char*>(mmap(nullptr, kArena, PROT_NONE,
                                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0)),
               [](char* arena) { munmap(arena, kArena); }) {}

  static Index available_bytes() { return kArena; }

  std::shared_ptr<void> reserve(Index bytes) {
    char* start = arena_.get() + std::exchange(used_, used_ + chunk_count(bytes, 64) * 64);
    if (used_ > kArena) throw std::bad_alloc();
    const Open open(*this);
    std::memset(start, 0x7F, bytes);  // not zeros, and not small
    return {arena_, start};
  }

  void copy(void* to, const void* from, Index bytes) {
    if (in_step_) throw Error("A step that copies makes the host wait for the GPU.");
    const Open open(*this);
    std::memcpy(to, from, bytes);
  }

  void clear(void* memory, Index bytes) {
    const Open open(*this);
    if (bytes > 0) std::memset(memory, 0, bytes);
  }

  void step(const std::function<void()>& kernels) {
    in_step_ = true;
    kernels();
    in_step_ = false;
  }

  void multiply(const grid::ColumnMajorProduct& p) {
    const Open open(*this);
    for (Index j = 0; j < p.n; ++j) {
      for (Index i = 0; i < p.m; ++i) {
        float sum = 0;
        for (Index k = 0; k < p.k; ++k) {
          sum += p.a[p.transpose_a ? k + i * p.a_step : i + k * p.a_step] *
                 p.b[p.transpose_b ? j + k * p.b_step : k + j * p.b_step];
        }
        p.c[i + j * p.m] = p.alpha * sum + (p.beta == 0 ? 0 : p.beta * p.c[i + j * p.m]);
      }
    }
  }

  // Items run last to first, since a GPU keeps no order.
  template <class Kernel>
  void threads(Index count, const Kernel& kernel) {
    const Open open(*this);
    while (count-- > 0) kernel(count);
  }

  template <class Kernel>
  void summed(Index count, const Kernel& kernel, SumTargets totals) {
    threads(count, [&](Index i) {
      const ItemSums item = kernel(i);
      if (totals.loss != nullptr) *totals.loss += item.loss;
      if (totals.d_scale != nullptr) *totals.d_scale += item.d_scale;
      if (totals.d_bias != nullptr) *totals.d_bias += item.d_bias;
    });
  }

  template <class Kernel>
  void warps(grid::Extent extent, const Kernel& kernel) {
    on_lanes(extent, kernel);
  }

 private:
  static constexpr Index kArena = 1 << 28;

  struct Open {
    explicit Open(const EmulatedDevice& device) : arena(device.arena_.get()), size(device.used_) {
      mprotect(arena, size, PROT_READ | PROT_WRITE);
    }
    ~Open() { mprotect(arena, size, PROT_NONE); }
    char* arena;
    Index size;
  };

  void on_lanes(grid::Extent extent,
                const std::function<void(Index, const EmulatedWarp&)>& kernel) {
    const Open open(*this);
    std::barrier<> meeting(lanes_);
    std::vector<float> values(lanes_);
    const auto run = [&, count = extent.items()](Index lane) {
      for (Index i = count; i-- > 0;) kernel(i, {lane, lanes_, &meeting, &values});
    };
    std::vector<std::thread> others;
    for (Index lane = 1; lane < lanes_; ++lane) others.emplace_back(run, lane);
    run(0);
    for (std::thread& other : others) other.join();
  }

  int lanes_;
  std::shared_ptr<char> arena_;
  Index used_ = 0;
  bool in_step_ = false;
};

}  // namespace

std::unique_ptr<Backend> make_emulated_gpu(int lanes) {
  return std::make_unique<grid::GridBackend<EmulatedDevice>>(lanes);
}

std::unique_ptr<Backend> real_gpu_or_null(bool tf32) {
  try {
    return make_cuda_backend(tf32);
  } catch (const Error&) {
    return nullptr;
  }
}

}  // namespace graphkeel

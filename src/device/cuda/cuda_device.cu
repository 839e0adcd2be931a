// All that is CUDA's own: one stream, its memory and launches, and cuBLAS. Nothing waits for the
// whole device, so fits in other threads run on.
#define R123_CUDA_DEVICE __host__ __device__

#include <cuda_runtime.h>

#include <string>

#include "device/cuda/cublas_library.hpp"
#include "device/cuda/grid_backend.hpp"
#include "graphkeel/error.hpp"

namespace graphkeel::grid {
namespace {

constexpr int kLanes = 32;
constexpr int kBlock = 256;
constexpr unsigned kAllLanes = 0xFFFFFFFF;

void check(cudaError_t status, const char* doing) {
  if (status == cudaSuccess) return;
  cudaGetLastError();  // or the next check would report it again
  throw Error(std::string("The GPU failed at ") + doing + ": " + cudaGetErrorString(status) + ".");
}

void check(cublasStatus_t status, const char* doing) {
  if (status == CUBLAS_STATUS_SUCCESS) return;
  throw Error(std::string("cuBLAS failed at ") + doing + ": " + cublas().status_text(status) + ".");
}

struct Warp {
  static constexpr Index width = kLanes;
  Index lane;

  __device__ float sum(float value) const {
    for (int apart = kLanes / 2; apart > 0; apart /= 2)
      value += __shfl_xor_sync(kAllLanes, value, apart);
    return value;
  }
  __device__ float max(float value) const {
    for (int apart = kLanes / 2; apart > 0; apart /= 2)
      value = fmaxf(value, __shfl_xor_sync(kAllLanes, value, apart));
    return value;
  }
};

__device__ Index thread_number() { return Index{blockIdx.x} * kBlock + threadIdx.x; }
__device__ Index thread_count() { return Index{gridDim.x} * kBlock; }

template <class Kernel>
__global__ void __launch_bounds__(kBlock) on_threads(Index count, Kernel kernel) {
  for (Index i = thread_number(); i < count; i += thread_count()) kernel(i);
}

/// The lanes of a warp have the same items, so they all reach every shuffle.
template <class Kernel>
__global__ void __launch_bounds__(kBlock) on_warps(Extent extent, Kernel kernel) {
  const Warp warp{threadIdx.x % kLanes};
  const Index count = extent.items();
  for (Index i = thread_number() / kLanes; i < count; i += thread_count() / kLanes) kernel(i, warp);
}

__device__ void add_over_warp(float* total, float value) {
  if (total == nullptr) return;
  value = Warp().sum(value);
  if (threadIdx.x % kLanes == 0 && value != 0) atomicAdd(total, value);
}

template <class Kernel>
__global__ void __launch_bounds__(kBlock)
    on_threads_summed(Index count, Kernel kernel, SumTargets totals) {
  ItemSums own;
  for (Index i = thread_number(); i < count; i += thread_count()) {
    const ItemSums item = kernel(i);
    own.loss += item.loss;
    own.d_scale += item.d_scale;
    own.d_bias += item.d_bias;
  }
  add_over_warp(totals.loss, own.loss);
  add_over_warp(totals.d_scale, own.d_scale);
  add_over_warp(totals.d_bias, own.d_bias);
}

class CudaDevice {
 public:
  explicit CudaDevice(bool tf32) {
    cublas();  // before the device, so that a machine without one still checks its names
    int devices = 0;
    const cudaError_t found = cudaGetDeviceCount(&devices);
    if (found != cudaSuccess || devices == 0) {
      throw Error(std::string("--device cuda found no GPU that it can use: ") +
                  cudaGetErrorString(found == cudaSuccess ? cudaErrorNoDevice : found) +
                  ". Pass --device cpu to train without one.");
    }
    int device = 0;
    check(cudaGetDevice(&device), "starting");
    check(cudaDeviceGetAttribute(&processors_, cudaDevAttrMultiProcessorCount, device), "starting");
    check(cudaDeviceGetAttribute(&has_pools_, cudaDevAttrMemoryPoolsSupported, device), "starting");
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "starting");
    stream_owner_ = {stream_, cudaStreamDestroy};
    check(cublas().create(&blas_), "starting");
    check(cublas().set_stream(blas_, stream_), "starting");
    check(cublas().set_math_mode(blas_, tf32 ? CUBLAS_TF32_TENSOR_OP_MATH : CUBLAS_DEFAULT_MATH),
          "starting");
  }
  CudaDevice(const CudaDevice&) = delete;
  CudaDevice& operator=(const CudaDevice&) = delete;

  ~CudaDevice() {
    cudaStreamSynchronize(stream_);
    cublas().destroy(blas_);
  }

  Index available_bytes() const {
    std::size_t free = 0;
    std::size_t total = 0;
    check(cudaMemGetInfo(&free, &total), "measuring its memory");
    return static_cast<Index>(free);
  }

  std::shared_ptr<void> reserve(Index bytes) const {
    void* memory = nullptr;
    if (has_pools_ == 0) {  // as on some virtual cards. cudaFree waits for the kernels.
      check(cudaMalloc(&memory, bytes), "allocating memory");
      return {memory, cudaFree};
    }
    check(cudaMallocAsync(&memory, bytes, stream_), "allocating memory");
    // It is freed after the kernels that are queued, which may still use it.
    return {memory, [stream = stream_owner_](void* freed) { cudaFreeAsync(freed, stream.get()); }};
  }

  void copy(void* to, const void* from, Index bytes) const {
    check(cudaMemcpyAsync(to, from, bytes, cudaMemcpyDefault, stream_), "a copy");
    check(cudaStreamSynchronize(stream_), "a kernel");
  }

  void clear(void* memory, Index bytes) const {
    if (bytes > 0) check(cudaMemsetAsync(memory, 0, bytes, stream_), "clearing memory");
  }

  /// A step's seeds, rates and sizes are kernel arguments, so a CUDA graph would have to be
  /// captured anew each time, which costs the host more than the launches do.
  static void step(const std::function<void()>& kernels) { kernels(); }

  void multiply(const ColumnMajorProduct& p) const {
    const auto operation = [](bool transposed) { return transposed ? CUBLAS_OP_T : CUBLAS_OP_N; };
    check(cublas().sgemm(blas_, operation(p.transpose_a), operation(p.transpose_b), p.m, p.n, p.k,
                         &p.alpha, p.a, p.a_step, p.b, p.b_step, &p.beta, p.c, p.m),
          "a dense product");
  }

  template <class Kernel>
  void threads(Index count, const Kernel& kernel) const {
    on_threads<<<blocks_for(count), kBlock, 0, stream_>>>(count, kernel);
    check(cudaGetLastError(), "a launch");
  }

  template <class Kernel>
  void summed(Index count, const Kernel& kernel, SumTargets totals) const {
    on_threads_summed<<<blocks_for(count), kBlock, 0, stream_>>>(count, kernel, totals);
    check(cudaGetLastError(), "a launch");
  }

  template <class Kernel>
  void warps(Extent extent, const Kernel& kernel) const {
    // Where only the device knows how many items there are, the launch fills it once.
    const unsigned blocks =
        extent.times == nullptr ? blocks_for(extent.count * kLanes) : 4 * processors_;
    on_warps<<<blocks, kBlock, 0, stream_>>>(extent, kernel);
    check(cudaGetLastError(), "a launch");
  }

 private:
  unsigned blocks_for(Index threads) const {
    return static_cast<unsigned>(
        std::clamp<Index>(chunk_count(threads, kBlock), 1, 32 * processors_));
  }

  int has_pools_ = 0;
  int processors_ = 0;
  cudaStream_t stream_ = nullptr;
  std::shared_ptr<CUstream_st> stream_owner_;  // buffers may outlive the device
  cublasHandle_t blas_ = nullptr;
};

}  // namespace
}  // namespace graphkeel::grid

extern "C" graphkeel::Backend* graphkeel_make_cuda_backend(bool tf32) {
  return new graphkeel::grid::GridBackend<graphkeel::grid::CudaDevice>(tf32);
}

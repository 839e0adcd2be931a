#pragma once

#include <memory>

#include "device/backend.hpp"

namespace graphkeel {

/// The GPU backend's kernels, run on the CPU. A warp is `lanes` threads that meet at its sums.
/// As on a GPU, the host crashes if it reads the backend's memory, and a step may not copy.
std::unique_ptr<Backend> make_emulated_gpu(int lanes);

/// Null if this machine has no GPU, or this build no CUDA.
std::unique_ptr<Backend> real_gpu_or_null(bool tf32);

}  // namespace graphkeel

// The CUDA backend is a library of its own, so that the rest starts without cuBLAS or a driver.
#include <dlfcn.h>

#include "core/errors.hpp"
#include "core/plugin.hpp"
#include "device/backend.hpp"

namespace graphkeel {

std::unique_ptr<Backend> make_cuda_backend(bool tf32) {
  const std::filesystem::path plugin = find_plugin("libgraphkeel-cuda.so");
  if (plugin.empty()) {
    fail<Error>(
        "--device cuda needs libgraphkeel-cuda.so, which this build lacks. Build graphkeel with "
        "nvcc on the PATH, or pass --device cpu.");
  }
  void* maker = plugin_symbol(plugin, "graphkeel_make_cuda_backend");
  if (maker == nullptr)
    fail<Error>("The library for --device cuda did not load: {}. Pass --device cpu.", dlerror());
  return std::unique_ptr<Backend>(reinterpret_cast<Backend* (*)(bool)>(maker)(tf32));
}

}  // namespace graphkeel

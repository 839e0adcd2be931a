// The CUDA backend is a library of its own, so that the rest starts without cuBLAS or a driver.
#include <dlfcn.h>

#include <filesystem>

#include "backend/backend.hpp"
#include "core/errors.hpp"

namespace graphkeel {
namespace {

/// Beside the program or library that this code is in, above that, or among the installed
/// libraries.
std::filesystem::path find_cuda_library() {
  namespace fs = std::filesystem;
  Dl_info own = {};
  dladdr(reinterpret_cast<void*>(&find_cuda_library), &own);
  std::error_code unreadable;
  for (const char* holder : {own.dli_fname, "/proc/self/exe"}) {
    for (const char* folder : {".", "..", "../" GRAPHKEEL_LIBRARY_FOLDER}) {
      const fs::path path =
          fs::canonical(holder, unreadable).parent_path() / folder / "libgraphkeel-cuda.so";
      if (!unreadable && fs::exists(path, unreadable)) return path;
    }
  }
  fail<Error>(
      "--device cuda needs libgraphkeel-cuda.so, which this build lacks. Build graphkeel with nvcc "
      "on the PATH, or pass --device cpu.");
}

}  // namespace

std::unique_ptr<Backend> make_cuda_backend(bool tf32) {
  void* library = dlopen(find_cuda_library().c_str(), RTLD_NOW);  // never closed
  void* maker = library == nullptr ? nullptr : dlsym(library, "graphkeel_make_cuda_backend");
  if (maker == nullptr)
    fail<Error>(
        "--device cuda needs cuBLAS, which did not load: {}. Install it, or pass --device cpu.",
        dlerror());
  return std::unique_ptr<Backend>(reinterpret_cast<Backend* (*)(bool)>(maker)(tf32));
}

}  // namespace graphkeel

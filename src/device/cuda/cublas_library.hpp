// cuBLAS, opened when it is first needed.
#pragma once

#include <cublas_v2.h>
#include <dlfcn.h>

#include <string>

#include "graphkeel/error.hpp"

namespace graphkeel::grid {

struct Cublas {
  /// From the loader's paths, or else from the toolkit that this was built with.
  static void* open() {
    const std::string file = "libcublas.so." + std::to_string(CUBLAS_VER_MAJOR);
    for (const std::string& path : {file, GRAPHKEEL_CUDA_LIBRARIES "/" + file}) {
      if (void* library = dlopen(path.c_str(), RTLD_NOW)) return library;  // never closed
    }
    throw Error("--device cuda needs " + file + ", which did not load: " + dlerror() +
                ". Install it, or pass --device cpu.");
  }

  template <class Function>
  Function* find(const char* name) const {
    void* function = dlsym(library, name);
    if (function == nullptr)
      throw Error(std::string("--device cuda needs a cuBLAS that has ") + name +
                  ". Pass --device cpu.");
    return reinterpret_cast<Function*>(function);
  }

  void* library = open();
#define GK_CUBLAS(field, name) decltype(&name) field = find<decltype(name)>(#name)
  GK_CUBLAS(create, cublasCreate_v2);
  GK_CUBLAS(destroy, cublasDestroy_v2);
  GK_CUBLAS(set_stream, cublasSetStream_v2);
  GK_CUBLAS(set_math_mode, cublasSetMathMode);
  GK_CUBLAS(sgemm, cublasSgemm_v2_64);
  GK_CUBLAS(status_text, cublasGetStatusString);
#undef GK_CUBLAS
};

inline const Cublas& cublas() {
  static const Cublas functions;
  return functions;
}

}  // namespace graphkeel::grid

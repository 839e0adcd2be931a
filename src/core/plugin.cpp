#include "core/plugin.hpp"

#include <dlfcn.h>

namespace graphkeel {

std::filesystem::path find_plugin(const char* file) {
  Dl_info own = {};
  dladdr(reinterpret_cast<void*>(&find_plugin), &own);
  std::error_code unreadable;
  for (const char* holder : {own.dli_fname, "/proc/self/exe"}) {
    for (const char* folder : {".", "..", "../" GRAPHKEEL_LIBRARY_FOLDER}) {
      std::filesystem::path path =
          std::filesystem::canonical(holder, unreadable).parent_path() / folder / file;
      if (!unreadable && std::filesystem::exists(path, unreadable)) return path;
    }
  }
  return {};
}

void* plugin_symbol(const std::filesystem::path& plugin, const char* symbol) {
  void* library = dlopen(plugin.c_str(), RTLD_NOW);
  return library == nullptr ? nullptr : dlsym(library, symbol);
}

}  // namespace graphkeel

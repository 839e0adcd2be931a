#include "formats/arrow/arrow_library.hpp"

#include <dlfcn.h>

#include "core/errors.hpp"
#include "core/plugin.hpp"

namespace graphkeel {
namespace {

const ArrowLibrary* replacement = nullptr;

}  // namespace

const ArrowLibrary& arrow_library(const std::string& file) {
  if (replacement != nullptr) return *replacement;
  const std::filesystem::path plugin = find_plugin("libgraphkeel-arrow.so");
  void* entry = plugin.empty() ? nullptr : plugin_symbol(plugin, "graphkeel_arrow_library");
  if (entry == nullptr) {
    fail<Error>(
        "{} needs Arrow, which {}. Build again with scripts/demo or scripts/test, which fetch it, "
        "or use the Python package with pyarrow.",
        file, plugin.empty() ? "this build lacks" : fmt::format("did not load ({})", dlerror()));
  }
  return *reinterpret_cast<const ArrowLibrary* (*)()>(entry)();
}

void use_arrow_library(const ArrowLibrary* library) { replacement = library; }

}  // namespace graphkeel

#include "core/memory_options.hpp"

#include <cmath>

#include "core/errors.hpp"
#include "graphkeel/memory.hpp"

namespace graphkeel {

const OptionSpecs& memory_options() {
  static const OptionSpecs specs = {
      {"memory", 0.0, "Gigabytes to stay within, by scratch files; 0 is what the machine has", 0,
       1e6},
      {"scratch", "", "The folder for those files: by default the model's in a fit, else TMPDIR"}};
  return specs;
}

PagingConfig paging_for(const Settings& settings, const std::filesystem::path& folder) {
  PagingConfig config = Paging::current();
  if (settings.number("memory") > 0) config.cap = std::llround(settings.number("memory") * 1e9);
  if (const std::string& named = settings.text("scratch"); !named.empty()) {
    if (std::error_code unknown; !std::filesystem::is_directory(named, unknown))
      fail<UsageError>("--scratch names {}, which is no folder.", named);
    config.folder = named;
  }
  if (config.folder.empty()) config.folder = folder.empty() ? default_scratch_folder() : folder;
  return config;
}

MemoryCap::MemoryCap(double gigabytes, const std::filesystem::path& scratch)
    : paging_(std::make_shared<const Paging>(
          paging_for({{{"memory", gigabytes}, {"scratch", scratch.string()}}, memory_options()}))) {
}

}  // namespace graphkeel

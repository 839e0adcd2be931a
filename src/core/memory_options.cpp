#include "core/memory_options.hpp"

#include <cmath>

#include "core/errors.hpp"
#include "core/machine.hpp"
#include "graphkeel/memory.hpp"

namespace graphkeel {

const OptionSpecs& memory_options() {
  static const OptionSpecs specs = {
      {"memory", 0.0, "Gigabytes to stay within, by scratch files; 0 is what the machine has", 0,
       1e6},
      {"scratch", "", "The folder for those files: by default the model's in a fit, else TMPDIR"}};
  return specs;
}

Storage storage_for(const Settings& settings, const std::filesystem::path& folder) {
  const Storage current = Storage::current();
  const double gigabytes = settings.number("memory");
  std::filesystem::path named = settings.text("scratch");
  if (std::error_code unknown; !named.empty() && !std::filesystem::is_directory(named, unknown))
    fail<UsageError>("--scratch names {}, which is no folder.", named.string());
  if (named.empty()) named = current.folder().empty() ? folder : current.folder();
  return current.capped(gigabytes > 0 ? std::llround(gigabytes * 1e9) : current.cap(), named);
}

Storage storage_of_rank(int ranks) {
  Storage current = Storage::current();
  if (ranks == 1 || current.cap() > 0) return current;
  return current.capped(usable_memory() / ranks, current.folder()).on_disk();
}

MemoryCap::MemoryCap(double gigabytes, const std::filesystem::path& scratch)
    : storage_(std::make_shared<const Storage>(storage_for(
          {{{"memory", gigabytes}, {"scratch", scratch.string()}}, memory_options()}))) {
  use_on_this_thread(storage_);
}

}  // namespace graphkeel

#pragma once

#include "core/settings.hpp"
#include "core/storage.hpp"

namespace graphkeel {

/// --memory and --scratch.
const OptionSpecs& memory_options();

/// The calling thread's storage, as those change it. Its files go to `folder` unless they or it
/// name one. Throws UsageError if they name a folder that is not there.
Storage storage_for(const Settings& settings, const std::filesystem::path& folder = {});

}  // namespace graphkeel

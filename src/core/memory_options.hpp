#pragma once

#include "core/settings.hpp"
#include "core/storage.hpp"

namespace graphkeel {

/// --memory and --scratch.
const OptionSpecs& memory_options();

/// The calling thread's storage, as those change it. Its files go to `folder` unless they or it
/// name one. Throws UsageError if they name a folder that is not there.
Storage storage_for(const Settings& settings, const std::filesystem::path& folder = {});

/// The calling thread's storage, for what one of so many ranks holds whole but reads only a share
/// of. Unless it is alone or has a cap, that goes to files.
Storage storage_of_rank(int ranks);

}  // namespace graphkeel

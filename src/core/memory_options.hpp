#pragma once

#include "core/paging.hpp"
#include "core/settings.hpp"

namespace graphkeel {

/// --memory and --scratch.
const OptionSpecs& memory_options();

/// What those ask for, with `folder` unless they name one. Where they ask for nothing, the cap in
/// force stands. Throws UsageError if they name a folder that is not there.
PagingConfig paging_for(const Settings& settings, const std::filesystem::path& folder = {});

}  // namespace graphkeel

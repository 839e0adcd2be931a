// Libraries of ours that are loaded on request, so that the rest starts without what they need.
#pragma once

#include <filesystem>

namespace graphkeel {

/// Beside the program or library that this code is in, above that, or among the installed
/// libraries. Empty if it is in none of them.
std::filesystem::path find_plugin(const char* file);

/// Loads it for good. Null, with the reason in dlerror(), if that fails.
void* plugin_symbol(const std::filesystem::path& plugin, const char* symbol);

}  // namespace graphkeel

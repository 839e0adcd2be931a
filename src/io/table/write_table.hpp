#pragma once

#include <filesystem>

namespace graphkeel {

/// Throws what write_table() would for this path, so that no query runs in vain. Some formats hold
/// only embeddings.
void check_table_path(const std::filesystem::path& path, bool embeddings);

}  // namespace graphkeel

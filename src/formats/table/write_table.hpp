#pragma once

#include <filesystem>

#include "core/context.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

/// Throws what write_table() would for this path, so that no query runs in vain. Some formats hold
/// only embeddings.
void check_table_path(const std::filesystem::path& path, bool embeddings);

/// write_table() on these threads.
void write_table(const Table& table, const std::filesystem::path& path, const Options& options,
                 const Context& context);

}  // namespace graphkeel

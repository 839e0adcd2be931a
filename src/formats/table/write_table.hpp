#pragma once

#include <filesystem>

#include "core/context.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

/// Throws what write_table() would for this path, so that no query runs in vain. Some formats hold
/// only embeddings.
void check_table_path(const std::filesystem::path& path, bool embeddings);

/// A table that gives some of its rows at a time.
struct TableSlices {
  Index rows;
  std::function<Table(Index first, Index count)> slice;  ///< any thread may call it
};

/// CSV and TSV are written slice by slice. The other formats take all rows at once.
void write_table(const TableSlices& table, const std::filesystem::path& path,
                 const Options& options, const Context& context);

/// write_table() on these threads.
void write_table(const Table& table, const std::filesystem::path& path, const Options& options,
                 const Context& context);

}  // namespace graphkeel

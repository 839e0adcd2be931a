// A table that Spark, Hive, Dask or pandas wrote as a folder of files.
#pragma once

#include <filesystem>

#include "core/context.hpp"
#include "core/errors.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {

/// The folder holds files with different columns.
struct NotOneTable : InputError {
  using InputError::InputError;
};

/// The files or folders in a folder, in order, but for hidden ones and markers such as `_SUCCESS`.
std::vector<std::filesystem::path> visible_entries(const std::filesystem::path& folder);

/// Opens one part, if it holds anything. `first` is the first part that did, or null.
using PartOpener =
    std::function<std::optional<RowSource>(const std::filesystem::path&, const RowSource* first)>;

/// The rows of all files below a folder, with their columns matched by name. Each folder called
/// `KEY=VALUE` on the way to a file gives its rows a further column. The context's ranks share the
/// parsing.
RowSource table_of_parts(const std::filesystem::path& folder, const PartOpener& open,
                         const Context& context);

}  // namespace graphkeel

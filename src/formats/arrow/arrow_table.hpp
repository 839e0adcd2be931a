// Parquet and Feather files, in and out.
#pragma once

#include <optional>

#include "formats/arrow/arrow_library.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {

std::optional<ArrowFormat> arrow_format_of_bytes(std::string_view bytes);
std::optional<ArrowFormat> arrow_format_of_extension(std::string_view extension);

/// pandas' index comes first. A column of vectors of floats is spread over `name0`, `name1`, ...
/// unless it is among the `mentioned`.
RowSource arrow_table(ArrowFormat format, HeldBytes bytes, const std::string& name,
                      const Line& mentioned);

/// The columns that its CSV would have. `name` is for errors.
std::string arrow_file_of(const Table& table, ArrowFormat format, const std::string& name);

}  // namespace graphkeel

// The values of an Arrow array as cells.
#pragma once

#include <functional>
#include <string>

#include "formats/arrow/arrow_abi.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {

/// The cell at an index of an array. Its text may live in the buffer.
using ArrowCellReader = std::function<Cell(const ArrowArray&, Index, std::string& buffer)>;

/// Empty for a type that no cell can hold, such as a struct. Dates become ISO 8601, bytes that are
/// not ASCII become hexadecimal, and lists `[1, "a"]`.
ArrowCellReader arrow_cell_reader(const ArrowSchema& type);

/// The value of a key in the metadata of a schema or a field; empty if it has none.
std::string_view arrow_metadata(const char* at, std::string_view wanted);

bool is_arrow_null(const ArrowArray& array, Index at);
bool is_arrow_list(const ArrowSchema& type);
bool is_arrow_text(const ArrowSchema& type);

/// Where a list's items are in the array's child: the first, and one past the last.
std::pair<Index, Index> arrow_list_span(const ArrowSchema& type, const ArrowArray& array, Index at);

/// The least text that its cells would be, about.
double arrow_bytes(const ArrowSchema& type, const ArrowArray& array);

}  // namespace graphkeel

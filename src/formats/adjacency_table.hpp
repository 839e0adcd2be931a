// An adjacency matrix that came as a table, from any format.
#pragma once

#include <optional>

#include "formats/table/input.hpp"

namespace graphkeel {

/// The links of `table` if it is a matrix: square, with the same names on both edges, on the top
/// edge alone or on neither; or with two sets of names around numbers that are often 0.
/// With `told`, it throws unless it can be read so.
std::optional<Input> adjacency_table(const RowSource& table, bool told, LinkKind kind);

}  // namespace graphkeel

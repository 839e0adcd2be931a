#pragma once

#include <string>

#include "formats/sparse_matrix.hpp"

namespace graphkeel {

/// Coordinate or array; real, integer or pattern; general or symmetric. Ids count from 1.
SparseMatrix parse_matrix_market(const std::string& text, const std::string& name);

}  // namespace graphkeel

#pragma once

#include <filesystem>

#include "io/table/input.hpp"

namespace graphkeel {

/// A matrix from scipy.sparse.save_npz, a graph as gnn-benchmark packs it, one dense array, or
/// arrays of one length as the columns of a table.
Input npz_input(const std::filesystem::path& path, Role role, LinkKind kind);

}  // namespace graphkeel

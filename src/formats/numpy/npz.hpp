#pragma once

#include <filesystem>

#include "formats/file/zip_archive.hpp"
#include "formats/table/input.hpp"

namespace graphkeel {

bool is_npz(const ZipArchive& zip);

/// A matrix from scipy.sparse.save_npz, a graph as gnn-benchmark packs it, one dense array, or
/// arrays of one length as the columns of a table.
Input npz_input(ZipArchive& zip, const std::filesystem::path& path, Role role, LinkKind kind);

}  // namespace graphkeel

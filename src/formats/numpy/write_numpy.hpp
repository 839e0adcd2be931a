// Tables as NumPy files, which open without pickle.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "graphkeel/table.hpp"

namespace graphkeel {

/// NAME.npy, and the ids of its rows in NAME.ids.txt.
void write_npy_with_ids(const std::vector<std::string>& ids, const Vectors& vectors,
                        const std::filesystem::path& path);

/// An array for each column, under its name; the vectors `e` are called `embeddings`.
void write_npz(const Table& table, const std::filesystem::path& path);

}  // namespace graphkeel

// A dense NumPy array as links, attributes or labels.
#pragma once

#include <filesystem>

#include "formats/numpy/numpy_array.hpp"
#include "formats/table/input.hpp"

namespace graphkeel {

/// NAME.ids.txt, which gives the rows of NAME.npy their ids, one a line.
std::filesystem::path ids_path(std::filesystem::path npy);

/// A row of `array` for each node, named by `ids` or, if that is empty, numbered from 0.
/// Labels are one column, where a negative number is no label, or a column of flags a label.
RowSource node_rows_table(const NumpyArray& array, const Line& ids, Role role,
                          bool quantities = false);

/// Links are m x 2, m x 3 with weights, 2 x m, or a square adjacency matrix.
Input npy_input(NumpyArray array, const std::filesystem::path& path, Role role, LinkKind kind);

}  // namespace graphkeel

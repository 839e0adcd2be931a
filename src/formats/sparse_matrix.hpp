// A matrix as links, attributes or labels: what Matrix Market and NumPy files share.
#pragma once

#include <string>
#include <vector>

#include "formats/table/input.hpp"

namespace graphkeel {

struct SparseMatrix {
  Index rows = 0;
  Index cols = 0;
  std::vector<Index> row_of = {};  // an entry each, counted from 0
  std::vector<Index> column_of = {};
  std::vector<double> values = {};
  bool mirrored = false;  // each entry stands for its transpose too
  Index first_id = 0;     // the id of row and column 0, where they have no names
  Line row_names = {};
  Line column_names = {};

  void add(Index row, Index column, double value) {
    row_of.push_back(row);
    column_of.push_back(column);
    values.push_back(value);
  }
};

/// Checks that the entries lie within the matrix. Every row is a node, even an empty one.
Input matrix_input(SparseMatrix matrix, const std::string& name, Role role, LinkKind kind);

}  // namespace graphkeel

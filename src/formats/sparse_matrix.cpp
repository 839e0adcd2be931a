#include "formats/sparse_matrix.hpp"

#include <algorithm>
#include <utility>

#include "core/text.hpp"
#include "formats/file/limits.hpp"
#include "graph/names.hpp"
#include "graph/schema.hpp"

namespace graphkeel {
namespace {

Column id_column(std::string title, std::vector<Index> places, const Line& names, Index first_id) {
  if (names.empty()) {
    for (Index& place : places) place += first_id;
    return {std::move(title), std::move(places)};
  }
  Line ids;
  ids.reserve(places.size());
  for (Index place : places) ids.push_back(names[place]);
  return {std::move(title), std::move(ids)};
}

RowSource entries_table(SparseMatrix& matrix, const std::string& name, const Line& header) {
  Table data;
  data.columns.push_back(
      id_column(header[0], std::move(matrix.row_of), matrix.row_names, matrix.first_id));
  data.columns.push_back(
      id_column(header[1], std::move(matrix.column_of), matrix.column_names, matrix.first_id));
  if (header.size() > 2) data.columns.push_back({header[2], std::move(matrix.values)});
  RowSource table = table_rows(std::move(data), name);
  table.unit = "entry";
  table.record(fmt::format(
      "a matrix of {} by {}, whose ids are {}", with_commas(matrix.rows), with_commas(matrix.cols),
      matrix.row_names.empty() ? fmt::format("row numbers from {}", matrix.first_id)
                               : "its row names"));
  return table;
}

RowSource nodes_table(const SparseMatrix& matrix, const std::string& name, bool prefix_sides) {
  Line ids;
  for (int side = 0; side < (prefix_sides ? 2 : 1); ++side) {
    const Line& names = side == 0 ? matrix.row_names : matrix.column_names;
    for (Index i = 0; i < (side == 0 ? matrix.rows : matrix.cols); ++i) {
      ids.push_back(std::string(prefix_sides ? kSidePrefixes[side] : "") +
                    (names.empty() ? std::to_string(i + matrix.first_id) : names[i]));
    }
  }
  Table data;
  data.columns.push_back({"node", std::move(ids)});
  return table_rows(std::move(data), name);
}

void check_matrix(const SparseMatrix& matrix, const std::string& name) {
  const Index entries = std::ssize(matrix.values);
  if (std::max(matrix.rows, matrix.cols) > std::min(kMaxIds, max_extent(entries))) {
    fail("{} declares {} rows and {} columns for only {} entries. Write those as CSV rows instead.",
         name, with_commas(matrix.rows), with_commas(matrix.cols), with_commas(entries));
  }
  if (matrix.rows < 1 || matrix.cols < 1) fail("{} is an empty matrix.", name);
  if (matrix.mirrored && matrix.rows != matrix.cols) fail("{} is symmetric but not square.", name);
  for (Index at = 0; at < entries; ++at) {
    if (matrix.row_of[at] < 0 || matrix.row_of[at] >= matrix.rows || matrix.column_of[at] < 0 ||
        matrix.column_of[at] >= matrix.cols) {
      fail("{}, entry {}: ({}, {}) is outside the matrix of {} by {}, which counts from {}.", name,
           at + 1, matrix.row_of[at] + matrix.first_id, matrix.column_of[at] + matrix.first_id,
           matrix.rows, matrix.cols, matrix.first_id);
    }
  }
}

void add_transposes(SparseMatrix& matrix) {
  for (Index at = std::ssize(matrix.values); at-- > 0;) {
    if (matrix.row_of[at] == matrix.column_of[at]) continue;
    matrix.add(matrix.column_of[at], matrix.row_of[at], matrix.values[at]);
  }
}

/// As SciPy does.
void sum_repeats(SparseMatrix& matrix) {
  const auto cell = [&](Id at) { return std::pair(matrix.row_of[at], matrix.column_of[at]); };
  Array<Id> order = all_ids(std::ssize(matrix.values));
  if (!std::ranges::is_sorted(order, {}, cell)) std::ranges::stable_sort(order, {}, cell);
  for (std::size_t k = 1, first = 0; k < order.size(); ++k) {
    if (cell(order[k]) != cell(order[first])) {
      first = k;
    } else {
      matrix.values[order[first]] += std::exchange(matrix.values[order[k]], kMissing);
    }
  }
}

void drop_zeros(SparseMatrix& matrix) {
  Index kept = 0;
  for (Index at = 0; at < std::ssize(matrix.values); ++at) {
    if (matrix.values[at] == 0) continue;
    matrix.row_of[kept] = matrix.row_of[at];
    matrix.column_of[kept] = matrix.column_of[at];
    matrix.values[kept++] = matrix.values[at];
  }
  matrix.row_of.resize(kept);
  matrix.column_of.resize(kept);
  matrix.values.resize(kept);
}

}  // namespace

Input matrix_input(SparseMatrix matrix, const std::string& name, Role role, LinkKind kind) {
  check_matrix(matrix, name);
  if (matrix.mirrored && (role != Role::links || kind.prefix_sides || kind.directed))
    add_transposes(matrix);
  if (role == Role::attributes) {
    sum_repeats(matrix);
    // A missing value adds no entry, but makes its node and its attribute known.
    for (Index row = 0; row < matrix.rows; ++row) matrix.add(row, 0, kMissing);
    for (Index column = 0; column < matrix.cols; ++column) matrix.add(0, column, kMissing);
    return {entries_table(matrix, name, {"node", "attribute", "value"})};
  }
  drop_zeros(matrix);
  if (role == Role::labels) {
    Input input{entries_table(matrix, name, {"node", "label"})};
    input.table.several_labels = true;
    return input;
  }
  if (role == Role::links && matrix.rows != matrix.cols && !kind.prefix_sides) {
    fail("{} has {} rows and {} columns. If they are two kinds of node, add --prefix-sides.", name,
         with_commas(matrix.rows), with_commas(matrix.cols));
  }
  RowSource nodes = nodes_table(matrix, name, kind.prefix_sides);
  return part_for({entries_table(matrix, name, {"source", "target", "weight"}), std::move(nodes)},
                  role);
}

}  // namespace graphkeel

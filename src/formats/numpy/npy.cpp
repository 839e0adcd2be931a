#include "formats/numpy/npy.hpp"

#include <algorithm>
#include <numeric>

#include "core/text.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/sparse_matrix.hpp"

namespace graphkeel {
namespace {

Line read_ids_beside(const std::filesystem::path& npy) {
  const std::filesystem::path path = ids_path(npy);
  std::error_code ignored;
  if (npy == "-" || !std::filesystem::exists(path, ignored)) return {};
  const std::string text = decode_text(read_bytes(path), "UTF-8", path.string());
  Line ids;
  for (std::size_t at = 0; at < text.size();) {
    const std::size_t end = std::min(text.find('\n', at), text.size());
    ids.push_back(text.substr(at, end - at));
    if (ids.back().ends_with('\r')) ids.back().pop_back();
    at = end + 1;
  }
  return ids;
}

/// Three rows of three could be either: an adjacency matrix has an empty diagonal, and is
/// symmetric or, if directed, holds only 0 and 1.
bool is_adjacency(const NumpyArray& array, bool directed) {
  if (array.holds_text() || array.rows() != array.cols()) return false;
  if (array.rows() > 3) return true;
  for (Index i = 0; i < array.rows(); ++i) {
    for (Index j = 0; j <= i; ++j) {
      const auto [least, most] = std::minmax({array.number(i, j), array.number(j, i)});
      const bool one_way = directed && array.rows() == 3 && least == 0 && most == 1;
      if (i == j ? most != 0 : least != most && !one_way) return false;
    }
  }
  return true;
}

/// Three or four numbers an event, in any order, and so without names.
Input npy_events(NumpyArray array) {
  const bool by_columns = array.cols() > 4;
  if (by_columns) array.transpose();
  if (array.cols() > 4) {
    fail("{} is {} by {}. Events are m by 3, or m by 4 with weights; a matrix has no times.",
         array.name(), array.cols(), array.rows());
  }
  Table data;
  for (Index j = 0; j < array.cols(); ++j) data.columns.push_back(array.column(j, ""));
  RowSource table = table_rows(std::move(data), array.name());
  table.header.clear();
  table.record(by_columns ? "an array with a column for each event"
                          : "an array with a row for each event");
  return {table};
}

Input npy_links(NumpyArray array, const Line& ids, Role role, LinkKind kind) {
  if (kind.timed) return npy_events(std::move(array));
  const bool is_list = array.cols() == 2 || array.cols() == 3 || array.rows() == 2;
  if ((role == Role::links && is_adjacency(array, kind.directed)) ||
      (!is_list && kind.prefix_sides)) {
    SparseMatrix matrix{array.rows(), array.cols()};
    if (std::ssize(ids) == array.rows()) matrix.row_names = ids;
    if (array.rows() == array.cols()) matrix.column_names = matrix.row_names;
    for (Index i = 0; i < array.rows(); ++i) {
      for (Index j = 0; j < array.cols(); ++j) {
        if (const double value = array.number(i, j); value != 0) matrix.add(i, j, value);
      }
    }
    return matrix_input(std::move(matrix), array.name(), role, kind);
  }
  if (!is_list) {
    fail(
        "{} is {} by {}. Links are m by 2, m by 3 with weights, 2 by m, or a square matrix; a "
        "matrix "
        "between two kinds of node needs --prefix-sides.",
        array.name(), array.rows(), array.cols());
  }
  const bool by_columns = array.rows() == 2 && array.cols() != 2;
  if (by_columns) array.transpose();
  Table data;
  for (const char* title : {"source", "target", "weight"}) {
    const Index column = std::ssize(data.columns);
    if (column < array.cols()) data.columns.push_back(array.column(column, title));
  }
  RowSource table = table_rows(std::move(data), array.name());
  table.record(by_columns ? "an array with a column for each link"
                          : "an array with a row for each link");
  return {table};
}

}  // namespace

std::filesystem::path ids_path(std::filesystem::path npy) {
  return npy.replace_extension(".ids.txt");
}

RowSource node_rows_table(const NumpyArray& array, const Line& ids, Role role, bool quantities) {
  if (!ids.empty() && std::ssize(ids) != array.rows()) {
    fail("{} has {}, but there are {} for them.", array.name(), counted(array.rows(), "row"),
         counted(std::ssize(ids), "id"));
  }
  Table data;
  if (ids.empty()) {
    std::vector<Index> numbers(array.rows());
    std::iota(numbers.begin(), numbers.end(), 0);
    data.columns.push_back({"node", std::move(numbers)});
  } else {
    data.columns.push_back({"node", ids});
  }
  if (role != Role::attributes && array.cols() == 1) {
    Line values = array.texts();
    const bool signs = std::ranges::count(values, "1") > 0 &&
                       std::ranges::all_of(values, [](const std::string& value) {
                         return value == "1" || value == "-1" || value.empty();
                       });
    // A negative class is "unlabelled", as in scikit-learn, unless the classes are +1 and -1.
    for (std::string& value : values) {
      if (!array.holds_text() && !signs && !quantities && value.starts_with('-')) value.clear();
    }
    data.columns.push_back({role == Role::split ? "split" : "label", std::move(values)});
  } else if (array.holds_text() && array.cols() <= kSampleCells) {
    for (Index j = 0; j < array.cols(); ++j)
      data.columns.push_back(array.column(j, std::to_string(j)));
  } else {
    data.columns.push_back({"", array.vectors()});
  }
  RowSource table = table_rows(std::move(data), array.name());
  if (ids.empty()) table.record("the ids are row numbers from 0");
  return table;
}

Input npy_input(NumpyArray array, const std::filesystem::path& path, Role role, LinkKind kind) {
  if (array.rows() == 0) fail("{} is empty.", array.name());
  if (role == Role::nodes || role == Role::ids) {
    return {table_rows(Table{{array.column(0, "node")}}, array.name())};
  }
  const Line ids = read_ids_beside(path);
  if (role == Role::links || role == Role::pairs) {
    return npy_links(std::move(array), ids, role, kind);
  }
  RowSource table = node_rows_table(array, ids, role, kind.number_labels);
  if (!ids.empty()) table.record("the ids are in " + ids_path(path).string());
  return {table};
}

}  // namespace graphkeel

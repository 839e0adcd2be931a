// NumPy files, .npy and .npz, as links, attributes or labels.
#include <algorithm>
#include <numeric>
#include <set>
#include <sstream>

#include "core/text.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/readers.hpp"
#include "formats/sparse_matrix.hpp"

namespace graphkeel {
namespace {

Line read_ids_beside(const std::filesystem::path& npy) {
  const std::filesystem::path path = ids_path(npy);
  if (npy == "-" || !file_exists(path)) return {};
  std::istringstream text(decode_text(read_bytes(path), "UTF-8", path.string()));
  Line ids;
  for (std::string id; std::getline(text, id); ids.push_back(id)) {
    if (id.ends_with('\r')) id.pop_back();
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

/// The rows of `array`, which was transposed if it came `by_columns`. Each is one `noun`.
Input listed_rows(const NumpyArray& array, bool by_columns, const Line& header,
                  std::string_view noun) {
  Table data;
  for (Index j = 0; j < array.cols(); ++j)
    data.columns.push_back(array.column(j, header.empty() ? "" : header[j]));
  RowSource table = table_rows(std::move(data), array.name());
  if (header.empty()) table.header.clear();
  table.record(fmt::format("an array with a {} for each {}", by_columns ? "column" : "row", noun));
  return {table};
}

/// Three or four numbers an event, in any order, and so without names.
Input npy_events(NumpyArray array) {
  const bool by_columns = array.cols() > 4;
  if (by_columns) array.transpose();
  if (array.cols() > 4) {
    fail("{} is {} by {}. Events are m by 3, or m by 4 with weights; a matrix has no times.",
         array.name(), array.cols(), array.rows());
  }
  return listed_rows(array, by_columns, {}, "event");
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
        "matrix between two kinds of node needs --prefix-sides.",
        array.name(), array.rows(), array.cols());
  }
  const bool by_columns = array.rows() == 2 && array.cols() != 2;
  if (by_columns) array.transpose();
  return listed_rows(array, by_columns, {"source", "target", "weight"}, "link");
}

/// A row of `array` for each node, named by `ids` or, if that is empty, numbered from 0.
/// Labels are one column, where a negative number is no label, or a column of flags a label.
RowSource node_rows_table(const NumpyArray& array, const Line& ids, Role role,
                          bool quantities = false) {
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

/// An array is the member that has its name and the ending .npy.
bool has_array(const ZipArchive& archive, const std::string& key) {
  return archive.has(key + ".npy");
}

NumpyArray array_in(ZipArchive& archive, const std::string& key) {
  if (!has_array(archive, key)) fail("{} lacks the array {}.", archive.name(), excerpt(key));
  return {archive.read(key + ".npy"), fmt::format("{} (array {})", archive.name(), excerpt(key))};
}

Line array_names(const ZipArchive& archive) {
  Line keys;
  for (const std::string& member : archive.members()) {
    if (member.ends_with(".npy")) keys.push_back(member.substr(0, member.size() - 4));
  }
  return keys;
}

/// The arrays `prefix`shape, data, indices and so on. `format` is SciPy's name for the layout.
SparseMatrix sparse_in(ZipArchive& archive, const std::string& prefix, const std::string& format) {
  if (format != "csr" && format != "csc" && format != "coo") {
    fail("{} holds a matrix in the layout {}. Save matrix.tocsr() instead.", archive.name(),
         excerpt(format));
  }
  const auto require = [&](bool holds) {
    if (!holds) fail("{} is damaged: the arrays of its matrix do not agree.", archive.name());
  };
  const std::vector<Index> shape = array_in(archive, prefix + "shape").integers();
  require(shape.size() == 2);
  SparseMatrix matrix{shape[0], shape[1]};
  const NumpyArray data = array_in(archive, prefix + "data");
  for (Index at = 0; at < data.rows(); ++at) matrix.values.push_back(data.number(at, 0));
  if (format == "coo") {
    matrix.row_of = array_in(archive, prefix + "row").integers();
    matrix.column_of = array_in(archive, prefix + "col").integers();
  } else {
    const std::vector<Index> offsets = array_in(archive, prefix + "indptr").integers();
    require(!offsets.empty() && offsets.front() == 0 && offsets.back() == data.rows() &&
            std::ranges::is_sorted(offsets));
    for (Index row = 0; row + 1 < std::ssize(offsets); ++row)
      matrix.row_of.resize(offsets[row + 1], row);
    matrix.column_of = array_in(archive, prefix + "indices").integers();
    if (format == "csc") std::swap(matrix.row_of, matrix.column_of);
  }
  require(matrix.row_of.size() == matrix.values.size() &&
          matrix.column_of.size() == matrix.values.size());
  return matrix;
}

/// gnn-benchmark calls its arrays adj_data, adj_indices, ...; later files, adj_matrix.data, ...
std::optional<std::string> benchmark_prefix(const ZipArchive& archive, const std::string& stem) {
  for (const std::string& prefix : {stem + "_", stem + "_matrix."}) {
    if (has_array(archive, prefix + "indptr")) return prefix;
  }
  return {};
}

/// Nothing if the names are absent or cannot serve as ids, so that numbers stand in for them.
Line names_in(ZipArchive& archive, const std::string& key, std::optional<Index> count,
              RowSource& notes) {
  if (!has_array(archive, key)) return {};
  Bytes bytes = archive.read(key + ".npy");
  Line names;
  if (std::string_view(bytes).substr(0, 64).find("'|O'") == std::string_view::npos) {
    names = NumpyArray(std::move(bytes), archive.name()).texts();
  }
  const std::set<std::string_view> distinct(names.begin(), names.end());
  if (!names.empty() && !distinct.contains("") &&
      std::ssize(distinct) == count.value_or(std::ssize(names)) &&
      distinct.size() == names.size()) {
    return names;
  }
  notes.remark(key + " is pickled or does not name each once, so numbers from 0 are used");
  return {};
}

RowSource benchmark_labels(ZipArchive& archive, const Line& nodes, RowSource& notes) {
  const NumpyArray array = array_in(archive, "labels");
  const Line classes = names_in(archive, "class_names", {}, notes);
  if (classes.empty() || !array.holds_integers() || array.cols() != 1 ||
      (!nodes.empty() && std::ssize(nodes) != array.rows())) {
    return node_rows_table(array, nodes, Role::labels);
  }
  SparseMatrix matrix{.rows = array.rows(),
                      .cols = std::ssize(classes),
                      .row_names = nodes,
                      .column_names = classes};
  Index row = 0;
  for (Index label : array.integers()) {
    if (label >= 0) matrix.add(row, label, 1);
    ++row;
  }
  return matrix_input(std::move(matrix), archive.name(), Role::labels, {}).table;
}

Input benchmark_input(ZipArchive& archive, const std::string& links_prefix, LinkKind kind) {
  RowSource notes;
  SparseMatrix links = sparse_in(archive, links_prefix, "csr");
  const Index count = links.rows;
  const Line nodes = names_in(archive, "node_names", count, notes);
  links.row_names = nodes;
  if (links.cols == count) links.column_names = nodes;
  Input input = matrix_input(std::move(links), archive.name(), Role::links, kind);

  const auto node_data = [&](const std::string& prefix, const std::string& names, Role role) {
    SparseMatrix matrix = sparse_in(archive, prefix, "csr");
    if (matrix.rows != count) fail("{} is damaged: its matrices differ in rows.", archive.name());
    matrix.row_names = nodes;
    matrix.column_names = names_in(archive, names, matrix.cols, notes);
    return matrix_input(std::move(matrix), archive.name(), role, {}).table;
  };
  if (const auto prefix = benchmark_prefix(archive, "attr")) {
    input.attributes = node_data(*prefix, "attr_names", Role::attributes);
  } else if (has_array(archive, "attr_matrix")) {
    input.attributes = node_rows_table(array_in(archive, "attr_matrix"), nodes, Role::attributes);
  }
  if (const auto prefix = benchmark_prefix(archive, "labels")) {
    input.labels = node_data(*prefix, "class_names", Role::labels);
  } else if (has_array(archive, "labels")) {
    input.labels = benchmark_labels(archive, nodes, notes);
  }
  input.table.findings.insert(input.table.findings.end(), notes.findings.begin(),
                              notes.findings.end());
  return input;
}

RowSource columns_table(ZipArchive& archive, const Line& keys) {
  Table data;
  for (const std::string& key : keys) {
    const NumpyArray array = array_in(archive, key);
    data.columns.push_back(array.cols() == 1 ? array.column(0, key) : Column{key, array.vectors()});
    if (array.rows() != data.rows()) {
      fail(
          "{} is no SciPy matrix, gnn-benchmark graph or table: its arrays are {}. Save the "
          "links, attributes and labels as a .npy file each.",
          archive.name(), excerpts(keys, 8));
    }
  }
  return table_rows(std::move(data), archive.name());
}

}  // namespace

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

bool is_npz(const ZipArchive& zip) { return !array_names(zip).empty(); }

Input npz_input(ZipArchive& archive, const std::filesystem::path& path, Role role, LinkKind kind) {
  if (const auto prefix = benchmark_prefix(archive, "adj")) {
    return part_for(benchmark_input(archive, *prefix, kind), role);
  }
  if (has_array(archive, "format") && has_array(archive, "shape")) {
    const Line format = array_in(archive, "format").texts();
    return matrix_input(sparse_in(archive, "", format.empty() ? "" : format[0]), archive.name(),
                        role, kind);
  }
  const Line keys = array_names(archive);
  if (keys.size() == 1) return npy_input(array_in(archive, keys[0]), path, role, kind);
  return {columns_table(archive, keys)};
}

}  // namespace graphkeel

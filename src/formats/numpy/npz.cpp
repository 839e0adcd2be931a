#include "formats/numpy/npz.hpp"

#include <algorithm>
#include <set>

#include "formats/numpy/npy.hpp"
#include "formats/sparse_matrix.hpp"

namespace graphkeel {
namespace {

/// The .npy members of a zip file, by their names without that ending.
class Archive {
 public:
  explicit Archive(ZipArchive& zip) : zip_(zip) {
    for (const std::string& member : zip.members()) {
      if (member.ends_with(".npy")) keys_.push_back(member.substr(0, member.size() - 4));
    }
  }

  const std::string& name() const { return zip_.name(); }
  const Line& keys() const { return keys_; }
  bool has(const std::string& key) const { return zip_.has(key + ".npy"); }

  std::string bytes(const std::string& key) {
    if (!has(key)) fail("{} lacks the array {}.", name(), excerpt(key));
    return zip_.read(key + ".npy");
  }

  NumpyArray array(const std::string& key) {
    return {bytes(key), fmt::format("{} (array {})", name(), excerpt(key))};
  }

 private:
  ZipArchive& zip_;
  Line keys_;
};

/// The arrays `prefix`shape, data, indices and so on. `format` is SciPy's name for the layout.
SparseMatrix sparse_in(Archive& archive, const std::string& prefix, const std::string& format) {
  if (format != "csr" && format != "csc" && format != "coo") {
    fail("{} holds a matrix in the layout {}. Save matrix.tocsr() instead.", archive.name(),
         excerpt(format));
  }
  const auto require = [&](bool holds) {
    if (!holds) fail("{} is damaged: the arrays of its matrix do not agree.", archive.name());
  };
  const std::vector<Index> shape = archive.array(prefix + "shape").integers();
  require(shape.size() == 2);
  SparseMatrix matrix{shape[0], shape[1]};
  const NumpyArray data = archive.array(prefix + "data");
  for (Index at = 0; at < data.rows(); ++at) matrix.values.push_back(data.number(at, 0));
  if (format == "coo") {
    matrix.row_of = archive.array(prefix + "row").integers();
    matrix.column_of = archive.array(prefix + "col").integers();
  } else {
    const std::vector<Index> offsets = archive.array(prefix + "indptr").integers();
    require(!offsets.empty() && offsets.front() == 0 && offsets.back() == data.rows() &&
            std::ranges::is_sorted(offsets));
    for (Index row = 0; row + 1 < std::ssize(offsets); ++row)
      matrix.row_of.resize(offsets[row + 1], row);
    matrix.column_of = archive.array(prefix + "indices").integers();
    if (format == "csc") std::swap(matrix.row_of, matrix.column_of);
  }
  require(matrix.row_of.size() == matrix.values.size() &&
          matrix.column_of.size() == matrix.values.size());
  return matrix;
}

/// gnn-benchmark calls its arrays adj_data, adj_indices, ...; later files, adj_matrix.data, ...
std::optional<std::string> benchmark_prefix(const Archive& archive, const std::string& stem) {
  for (const std::string& prefix : {stem + "_", stem + "_matrix."}) {
    if (archive.has(prefix + "indptr")) return prefix;
  }
  return {};
}

/// Nothing if the names are absent or cannot serve as ids, so that numbers stand in for them.
Line names_in(Archive& archive, const std::string& key, std::optional<Index> count,
              RowSource& notes) {
  if (!archive.has(key)) return {};
  std::string bytes = archive.bytes(key);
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

RowSource benchmark_labels(Archive& archive, const Line& nodes, RowSource& notes) {
  const NumpyArray array = archive.array("labels");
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

Input benchmark_input(Archive& archive, const std::string& links_prefix, LinkKind kind) {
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
  } else if (archive.has("attr_matrix")) {
    input.attributes = node_rows_table(archive.array("attr_matrix"), nodes, Role::attributes);
  }
  if (const auto prefix = benchmark_prefix(archive, "labels")) {
    input.labels = node_data(*prefix, "class_names", Role::labels);
  } else if (archive.has("labels")) {
    input.labels = benchmark_labels(archive, nodes, notes);
  }
  input.table.findings.insert(input.table.findings.end(), notes.findings.begin(),
                              notes.findings.end());
  return input;
}

RowSource columns_table(Archive& archive) {
  Table data;
  for (const std::string& key : archive.keys()) {
    const NumpyArray array = archive.array(key);
    data.columns.push_back(array.cols() == 1 ? array.column(0, key) : Column{key, array.vectors()});
    if (array.rows() != data.rows()) {
      fail(
          "{} is no SciPy matrix, gnn-benchmark graph or table: its arrays are {}. Save the "
          "links, attributes and labels as a .npy file each.",
          archive.name(), excerpts(archive.keys(), 8));
    }
  }
  return table_rows(std::move(data), archive.name());
}

}  // namespace

bool is_npz(const ZipArchive& zip) {
  return std::ranges::any_of(zip.members(),
                             [](const std::string& member) { return member.ends_with(".npy"); });
}

Input npz_input(ZipArchive& zip, const std::filesystem::path& path, Role role, LinkKind kind) {
  Archive archive(zip);
  if (const auto prefix = benchmark_prefix(archive, "adj")) {
    return part_for(benchmark_input(archive, *prefix, kind), role);
  }
  if (archive.has("format") && archive.has("shape")) {
    const Line format = archive.array("format").texts();
    return matrix_input(sparse_in(archive, "", format.empty() ? "" : format[0]), archive.name(),
                        role, kind);
  }
  if (archive.keys().size() == 1) {
    return npy_input(archive.array(archive.keys()[0]), path, role, kind);
  }
  return {columns_table(archive)};
}

}  // namespace graphkeel

// The reader of each format but delimited text and Arrow. open_input() chooses among them.
#pragma once

#include <filesystem>
#include <memory>
#include <optional>
#include <string>

#include "formats/file/zip_archive.hpp"
#include "formats/numpy/numpy_array.hpp"
#include "formats/sparse_matrix.hpp"
#include "formats/table/input.hpp"
#include "formats/text/header.hpp"

namespace graphkeel {

/// The links of a table of any format, if it is an adjacency matrix: square, with the same names on
/// both edges, on the top edge alone or on neither; or with two sets of names around numbers that
/// are often 0. With `told`, it throws unless it can be read so.
std::optional<Input> adjacency_table(const RowSource& table, bool told, LinkKind kind);

/// LINQS: NAME.cites has the links, and NAME.content rows of id, attributes and label.
Input content_input(const SharedText& text, const std::string& name, Role role);

/// Adds the attributes and labels of the .content file beside `cites`, if there is one.
void add_content(const std::filesystem::path& cites, const std::string& encoding, Input& input);

/// Matrix Market: coordinate or array; real, integer or pattern; general or symmetric. Ids count
/// from 1.
SparseMatrix parse_matrix_market(const Bytes& text, const std::string& name);

/// Pajek. A node's id is its label if each node has its own; else its number, from 1.
Input pajek_input(const Bytes& text, const std::string& name, LinkKind kind);

/// N-Triples. Ids keep their angle brackets, and literals are left out.
Input n_triples_input(const SharedText& text, const std::string& name);

/// GML. A node's id is its `label`, as in NetworkX, if each node has its own; else its `id`.
Input gml_input(const Bytes& text, const std::string& name, LinkKind kind);

/// JSON: a graph; or a table, as JSON lines, in any of pandas' layouts, or as values keyed by node.
Input json_input(const Bytes& text, const std::string& name, const Expected& expected,
                 LinkKind kind);

/// The encoding that an XML file's first bytes declare, if any.
std::optional<std::string> declared_xml_encoding(std::string_view bytes);

/// GraphML and GEXF, in UTF-8. Nested graphs are flattened.
Input xml_graph_input(const Bytes& text, const std::string& name, LinkKind kind);

/// Whether it is Excel's .xlsx.
bool is_workbook(const ZipArchive& zip);

/// The sheet called `wanted`; or else the only one with cells, or the one named after the role. It
/// is read as its CSV would be, with numbers at full precision and dates in ISO 8601.
Input workbook_input(ZipArchive& zip, const std::string& wanted, const Expected& expected);

/// A dense NumPy array. Links are m x 2, m x 3 with weights, 2 x m, or a square adjacency matrix.
Input npy_input(NumpyArray array, const std::filesystem::path& path, Role role, LinkKind kind);

bool is_npz(const ZipArchive& zip);

/// A matrix from scipy.sparse.save_npz, a graph as gnn-benchmark packs it, one dense array, or
/// arrays of one length as the columns of a table.
Input npz_input(ZipArchive& zip, const std::filesystem::path& path, Role role, LinkKind kind);

}  // namespace graphkeel

#include "formats/foreign.hpp"

#include <algorithm>

#include "formats/file/file_bytes.hpp"

namespace graphkeel {
namespace {

struct Foreign {
  std::string_view sign;  // how such a file starts or, with a dot first, how its name ends
  std::string_view format;
  std::string_view way_in;
};

constexpr std::string_view kFromPython =
    "Load it in Python and pass the arrays or the data frame to graphkeel.Graph, or save it as "
    "CSV.";
constexpr std::string_view kToGraphml =
    "Export it as GraphML or CSV with Gephi, igraph or NetworkX.";

constexpr Foreign kForeignBytes[] = {
    {"FEA1", "Feather version 1", "Save it again as version 2, which is today's."},
    {"\x89HDF", "HDF5", kFromPython},
    {"MATLAB 5.0", "MATLAB", kFromPython},
    {"\x80\x04\x95", "pickle", kFromPython},
    {".pkl", "pickle", kFromPython},
    {"\xD0\xCF\x11\xE0", "old or encrypted Excel",
     "Save it as .xlsx without a password, or as CSV."},
    {".xlsb", "binary Excel", "Save it as .xlsx or CSV."},
    {".ods", "OpenDocument", "Save it as .xlsx or CSV."},
    {"7z\xBC\xAF", "7-Zip", "Unpack it, and give the file of links."},
    {".tar", "tar", "Unpack it, and give the file of links."},
    {".tgz", "tar", "Unpack it, and give the file of links."}};

constexpr Foreign kForeignTexts[] = {
    {"nodedef>", "GDF", kToGraphml},
    {"@prefix", "Turtle", "Convert it to N-Triples, as rdflib and rapper can."},
    {".lgl", "LGL", kToGraphml},
    {".dot", "Graphviz", kToGraphml},
    {".gv", "Graphviz", kToGraphml},
    {"<!doctype html", "HTML", "A download may have saved the page instead of the data."},
    {"version https://git-lfs", "Git LFS pointer", "Fetch the data with `git lfs pull`."}};

void refuse_listed(std::span<const Foreign> formats, const std::filesystem::path& path,
                   std::string_view start) {
  const std::string extension = format_extension(path);
  for (const auto& [sign, format, way_in] : formats) {
    if (sign[0] == '.' ? extension == sign : start.starts_with(sign)) {
      fail("{}: graphkeel does not read {} files. {}", display_name(path), format, way_in);
    }
  }
}

bool in_ego_network(std::filesystem::path path) {
  return file_exists(path.replace_extension(".egofeat"));
}

constexpr std::string_view kOgbCounts = "num-node-list.csv.gz";

}  // namespace

void refuse_foreign_layout(const std::filesystem::path& path, Role role) {
  const std::string name = path.string();
  const std::string extension = format_extension(path);
  const bool ego_part = extension == ".circles" || extension == ".egofeat" ||
                        extension == ".featnames" || (extension == ".feat" && role == Role::links);
  if (ego_part && in_ego_network(path)) {
    fail(
        "{0} is part of a SNAP ego net. Give {1}.edges as the links and {1}.feat as --attributes; "
        "for labels, write the circles as node,label rows.",
        name, path.stem().string());
  }

  std::error_code ignored;
  const bool is_folder = std::filesystem::is_directory(path, ignored);
  const std::filesystem::path folder = is_folder ? path : path.parent_path();
  const bool in_ogb = (is_folder || name.ends_with(".csv.gz")) &&
                      (file_exists(folder / kOgbCounts) ||
                       (is_folder && file_exists(folder / "raw" / kOgbCounts)) ||
                       file_exists(folder / "../../raw" / kOgbCounts));
  if (in_ogb) {
    const bool links_of_one_graph = path.filename() == "edge.csv.gz" &&
                                    file_exists(folder / kOgbCounts) &&
                                    std::ranges::count(read_bytes(folder / kOgbCounts), '\n') == 1;
    if (links_of_one_graph) return;
    fail(
        "{} belongs to an Open Graph Benchmark set, whose rows have no ids and may hold many "
        "graphs. Load it with the ogb package and pass a graph to graphkeel.Graph.from_pyg.",
        name);
  }
  for (const char* log : {"_delta_log", ".hoodie", "metadata/version-hint.text"}) {
    if (!is_folder || !file_exists(path / log)) continue;
    fail(
        "{} is a Delta Lake, Hudi or Iceberg table, whose files hold deleted rows too. Export it "
        "as Parquet, or load it in Python.",
        name);
  }
}

void refuse_foreign_bytes(const std::filesystem::path& path, std::string_view bytes) {
  refuse_listed(kForeignBytes, path, bytes);
}

void refuse_foreign_text(const std::filesystem::path& path, std::string_view start) {
  refuse_listed(kForeignTexts, path, start);
}

void note_ego_network(const std::filesystem::path& path, RowSource& table) {
  if (format_extension(path) != ".edges" || !in_ego_network(path)) return;
  table.warn(fmt::format(
      "this SNAP ego net leaves out the ego. To have it, add a link from {0} to each node of "
      "{0}.feat, which can be given as --attributes",
      path.stem().string()));
}

}  // namespace graphkeel

#include "ingest/graph/open_input.hpp"

#include <array>

#include "core/tokenizer.hpp"
#include "formats/arrow/arrow_table.hpp"
#include "formats/file/file_bytes.hpp"
#include "formats/foreign.hpp"
#include "formats/readers.hpp"
#include "formats/sqlite_database.hpp"
#include "formats/table/part_files.hpp"
#include "formats/text/delimited.hpp"

namespace graphkeel {
namespace {

std::string table_name(Role role) {
  constexpr std::array<std::string_view, 7> kRoles = {"links", "attributes", "labels",    "split",
                                                      "nodes", "pairs",      "candidates"};
  return fmt::format("The {} table", kRoles.at(static_cast<int>(role)));
}

LinkKind link_kind(const ReadOptions& options) {
  return {options.prefix_sides, options.directed, options.timed(), options.number_labels};
}

Line columns_mentioned(const ReadOptions& options) {
  Line names = {options.id_column,    options.name_column, options.label_column,
                options.split_column, options.relation,    options.request.link_column};
  for (const Line* list :
       {&options.columns, &options.text, &options.categories, &options.lists, &options.numeric,
        &options.dates, &options.ignore, &options.known_layout.header, &options.known_columns}) {
    names.insert(names.end(), list->begin(), list->end());
  }
  std::erase(names, "");
  return names;
}

enum class TextFormat { delimited, xml, json, gml, pajek, matrix_market, n_triples };

/// By how the text starts, in lower case, or else by the file's name.
TextFormat text_format(std::string start, const std::string& extension) {
  if (start.starts_with("%%matrixmarket")) return TextFormat::matrix_market;
  while (start.starts_with('%') || start.starts_with('#'))
    start.erase(0, start.find_first_not_of(" \t\r\n", start.find_first_of("\r\n")));
  const std::string_view line = std::string_view(start).substr(0, start.find_first_of("\r\n"));
  if (line.starts_with('<') && line.ends_with(" .") && line.find("> <") != std::string_view::npos)
    return TextFormat::n_triples;
  std::erase_if(start, [](char letter) {
    return std::string_view(" \t\r\n").find(letter) != std::string_view::npos;
  });
  constexpr std::pair<std::string_view, TextFormat> kSigns[] = {
      {"<?xml", TextFormat::xml},       {"<graphml", TextFormat::xml},
      {"<gexf", TextFormat::xml},       {"{\"", TextFormat::json},
      {"[{", TextFormat::json},         {"[[", TextFormat::json},
      {"creator\"", TextFormat::gml},   {"graph[", TextFormat::gml},
      {"*vertices", TextFormat::pajek}, {"*network", TextFormat::pajek},
      {".graphml", TextFormat::xml},    {".gexf", TextFormat::xml},
      {".json", TextFormat::json},      {".jsonl", TextFormat::json},
      {".ndjson", TextFormat::json},    {".gml", TextFormat::gml},
      {".nt", TextFormat::n_triples},   {".nq", TextFormat::n_triples}};
  for (const auto& [sign, format] : kSigns) {
    if (sign[0] == '.' ? extension == sign : start.starts_with(sign)) return format;
  }
  return TextFormat::delimited;
}

/// Finds the format of a file's bytes, and reads them in it.
class FileOpener {
 public:
  FileOpener(const ReadOptions& options, Expected expected)
      : options_(options),
        expected_(std::move(expected)),
        role_(expected_.role),
        kind_(link_kind(options)) {}

  /// `part` names a member of a zip file or a sheet of a workbook.
  Input open(const std::filesystem::path& path, Bytes bytes, const std::string& part,
             bool in_zip = false) {
    const std::string name = display_name(path);
    refuse_foreign_bytes(path, bytes);
    if (bytes.starts_with(kZipMagic)) {
      ZipArchive zip(std::move(bytes), name);
      if (is_workbook(zip)) return as_table(workbook_input(zip, part, expected_));
      if (part.empty() && is_npz(zip)) return npz_input(zip, path, role_, kind_);
      if (in_zip) fail("{} is a zip file within another. Unpack it first.", name);
      const std::string member = part.empty() ? only_data_in(zip) : part;
      // Its own compression would multiply the limit on unpacking.
      return open(path / std::filesystem::path(member).relative_path(), zip.read(member), "", true);
    }
    if (bytes.starts_with(SqliteDatabase::kMagic))
      return as_table({SqliteDatabase(path, std::move(bytes)).read(part)});
    if (!part.empty())
      fail("{} is no zip file, workbook or database, so it has no {}.", name, excerpt(part));
    if (bytes.starts_with(kNpyMagic))
      return npy_input(NumpyArray(std::move(bytes), name), path, role_, kind_);
    if (arrow_format_of_bytes(bytes)) {
      const auto owner = std::make_shared<const Bytes>(std::move(bytes));
      return open_arrow(path, {owner, *owner});
    }
    if (arrow_format_of_extension(format_extension(path)))
      fail("{} does not start as a Parquet or Feather file does. Copy it again, or rename it.",
           name);
    if (in_zip && is_compression_extension(path.extension().string()))
      fail("{} is compressed within a zip file. Unpack that first.", name);
    return open_text(path, std::move(bytes));
  }

  Input open(const std::filesystem::path& whole) {
    const auto [path, part] = file_and_part(whole);
    refuse_foreign_layout(path, role_);
    std::error_code unknown;
    if (std::filesystem::is_directory(path, unknown)) return {open_folder(path)};
    if (is_sqlite_file(path)) return as_table({SqliteDatabase(path).read(part)});
    // Arrow reads in place. A copy of the file would add a fifth to the time.
    if (part.empty() && arrow_format_of_extension(format_extension(path)) &&
        std::filesystem::is_regular_file(path, unknown)) {
      if (const HeldBytes file = map_file(path); arrow_format_of_bytes(file.bytes))
        return open_arrow(path, file);
    }
    return open(path, read_bytes(path), part);
  }

  /// A table of links may be a matrix.
  Input as_table(Input input) const {
    const bool told = options_.link_format == "matrix";
    const bool free =
        options_.link_format == "auto" && options_.columns.empty() && options_.relation.empty();
    if (role_ != Role::links || !(told || free)) return input;
    std::optional<Input> matrix = adjacency_table(input.table, told, kind_);
    return matrix ? *std::move(matrix) : std::move(input);
  }

 private:
  Input open_arrow(const std::filesystem::path& path, const HeldBytes& file) const {
    return as_table({arrow_table(*arrow_format_of_bytes(file.bytes), file, display_name(path),
                                 expected_.columns)});
  }

  /// The first part settles whether the parts have headers.
  RowSource open_folder(const std::filesystem::path& folder) const {
    ReadOptions options = options_;
    if (options.link_format == "auto") options.link_format = "table";
    return table_of_parts(
        folder,
        [&](const std::filesystem::path& path, const RowSource* first) {
          Expected expected = expected_;
          expected.link_format = options.link_format;
          if (first != nullptr) {
            expected.header = false;
            if (!first->header.empty()) expected.header.reset();
            expected.columns = first->header;
          }
          constexpr std::uintmax_t kEmptyBytes = 100;  // at most, when it is compressed
          std::error_code unknown;
          if (std::filesystem::file_size(path, unknown) < kEmptyBytes &&
              read_bytes(path).find_first_not_of("\xEF\xBB\xBF\r\n") == std::string::npos)
            return std::optional<RowSource>();
          return std::optional(FileOpener(options, expected).open(path).table);
        },
        expected_.context);
  }

  static std::string only_data_in(const ZipArchive& zip) {
    Line data = zip.members();
    std::erase_if(data, [](const std::filesystem::path& member) {
      const std::string file = lower_case(member.filename().string());
      return file.starts_with("readme") || file.starts_with("licen") || file.ends_with(".md") ||
             file.ends_with(".pdf");
    });
    if (data.empty()) fail("{} holds no data.", zip.name());
    // Newman's and others' networks come with a description of the same name.
    if (data.size() == 2 &&
        std::filesystem::path(data[0]).stem() == std::filesystem::path(data[1]).stem() &&
        data[0].ends_with(".txt") != data[1].ends_with(".txt"))
      return data[data[0].ends_with(".txt") ? 1 : 0];
    if (data.size() > 1)
      fail("{0} holds {1}. Name one, as in {0}/{2}.", zip.name(), excerpts(data, 12), data[0]);
    return data[0];
  }

  Input open_text(const std::filesystem::path& path, Bytes bytes) {
    const std::string name = display_name(path);
    const std::string encoding = options_.changed.contains("encoding")
                                     ? options_.encoding
                                     : declared_xml_encoding(bytes).value_or(options_.encoding);
    const auto text = std::make_shared<const Bytes>(decode_text(std::move(bytes), encoding, name));
    const std::size_t first = text->find_first_not_of("\xEF\xBB\xBF \t\r\n");
    const std::string start =
        first == std::string::npos ? "" : lower_case(text->substr(first, 4096));
    const std::string extension = format_extension(path);
    const LinkKind kind = role_ == Role::links ? kind_ : LinkKind();
    refuse_foreign_text(path, start);
    switch (text_format(start, extension)) {
      case TextFormat::xml:
        return part_for(xml_graph_input(*text, name, kind), role_);
      case TextFormat::json:
        return as_table(json_input(*text, name, expected_, kind));
      case TextFormat::gml:
        return part_for(gml_input(*text, name, kind), role_);
      case TextFormat::pajek:
        return part_for(pajek_input(*text, name, kind), role_);
      case TextFormat::matrix_market:
        return matrix_input(parse_matrix_market(*text, name), name, role_, kind_);
      case TextFormat::n_triples:
        return n_triples_input(text, name);
      case TextFormat::delimited:
        break;
    }
    if (extension == ".content") return content_input(text, name, role_);
    if (start.starts_with("% bip ") && role_ == Role::links && !options_.prefix_sides) {
      fail("{} is a bipartite KONECT file, whose two sides both count from 1. Add --prefix-sides.",
           name);
    }
    if (expected_.link_format == "auto" && (extension == ".sif" || extension == ".adjlist"))
      expected_.link_format = extension == ".sif" ? "sif" : "adjacency-list";
    Input input = as_table(delimited_input(text, name, expected_));
    if (extension == ".cites" && role_ == Role::links) add_content(path, options_.encoding, input);
    note_ego_network(path, input.table);
    return input;
  }

  const ReadOptions& options_;
  Expected expected_;
  Role role_;
  LinkKind kind_;
};

}  // namespace

Input open_input(const Source& source, Role role, const ReadOptions& options,
                 const std::function<bool(std::string_view)>& is_id, const Context& context) {
  FileOpener opener(options, {role, options.header, columns_mentioned(options), is_id, options.time,
                              options.link_format, context});
  const auto* table = std::get_if<Table>(&source);
  if (table == nullptr) return opener.open(std::get<std::filesystem::path>(source));
  const std::shared_ptr<const Table> borrowed(std::shared_ptr<void>(), table);
  return opener.as_table({table_rows(borrowed, table_name(role))});
}

Input open_input(const ReadContext& reader, const Source& source, Role role) {
  return open_input(
      source, role, reader.options, [&](std::string_view id) { return reader.has_node(id); },
      reader.context);
}

}  // namespace graphkeel

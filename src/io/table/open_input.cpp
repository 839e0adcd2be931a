#include "io/table/open_input.hpp"

#include <array>

#include "features/tokenizer.hpp"
#include "io/file/file_bytes.hpp"
#include "io/formats/foreign.hpp"
#include "io/formats/graphml.hpp"
#include "io/formats/linqs.hpp"
#include "io/formats/matrix_market.hpp"
#include "io/formats/numpy/npy.hpp"
#include "io/formats/numpy/npz.hpp"
#include "io/formats/text/delimited.hpp"

namespace graphkeel {
namespace {

std::string table_name(Role role) {
  constexpr std::array<std::string_view, 7> kRoles = {"links", "attributes", "labels",    "split",
                                                      "nodes", "pairs",      "candidates"};
  return fmt::format("The {} table", kRoles.at(static_cast<int>(role)));
}

LinkKind link_kind(const ReadOptions& options) {
  return {options.prefix_sides, options.directed, options.timed()};
}

Line columns_mentioned(const ReadOptions& options) {
  Line names = {options.id_column, options.label_column, options.split_column, options.relation};
  for (const Line* list : {&options.columns, &options.text, &options.categories, &options.lists,
                           &options.ignore, &options.known_layout.header, &options.known_columns}) {
    names.insert(names.end(), list->begin(), list->end());
  }
  std::erase(names, "");
  return names;
}

Input open_text(const std::filesystem::path& path, std::string bytes, const ReadOptions& options,
                const Expected& expected) {
  const std::string name = display_name(path);
  const auto text =
      std::make_shared<const std::string>(decode_text(std::move(bytes), options.encoding, name));
  const std::size_t first = text->find_first_not_of("\xEF\xBB\xBF \t\r\n");
  const std::string start = first == std::string::npos ? "" : lower_case(text->substr(first, 200));
  const std::string extension = format_extension(path);

  if (start.starts_with("<?xml") || start.starts_with("<graphml") || extension == ".graphml") {
    return part_for(
        graphml_input(*text, name, expected.role == Role::links ? link_kind(options) : LinkKind()),
        expected.role);
  }
  if (start.starts_with("%%matrixmarket")) {
    return matrix_input(parse_matrix_market(*text, name), name, expected.role, link_kind(options));
  }
  if (extension == ".content") return content_input(text, name, expected.role);
  refuse_foreign_text(path, start);
  if (start.starts_with("% bip ") && expected.role == Role::links && !options.prefix_sides) {
    fail("{} is a bipartite KONECT file, whose two sides both count from 1. Add --prefix-sides.",
         name);
  }
  Input input{delimited_sheet(text, name, expected)};
  if (extension == ".cites" && expected.role == Role::links)
    add_content(path, options.encoding, input);
  note_ego_network(path, input.sheet);
  return input;
}

}  // namespace

Input open_input(const Source& source, Role role, const ReadOptions& options,
                 const std::function<bool(std::string_view)>& is_id) {
  if (const auto* table = std::get_if<Table>(&source)) {
    const std::shared_ptr<const Table> borrowed(std::shared_ptr<void>(), table);
    return {table_sheet(borrowed, table_name(role))};
  }
  const auto& path = std::get<std::filesystem::path>(source);
  refuse_foreign_layout(path, role);
  std::string bytes = read_bytes(path);
  if (bytes.starts_with(kNpyMagic)) {
    return npy_input(NumpyArray(std::move(bytes), display_name(path)), path, role,
                     link_kind(options));
  }
  if (bytes.starts_with("PK\x03\x04")) return npz_input(path, role, link_kind(options));
  refuse_foreign_bytes(path, bytes);
  return open_text(path, std::move(bytes), options,
                   {role, options.header, columns_mentioned(options), is_id, options.time});
}

Input open_input(const ReadContext& reader, const Source& source, Role role) {
  return open_input(source, role, reader.options,
                    [&](std::string_view id) { return reader.has_node(id); });
}

}  // namespace graphkeel

#include <array>

#include "formats/file/file_bytes.hpp"
#include "formats/readers.hpp"
#include "formats/text/delimited.hpp"

namespace graphkeel {

Input content_input(const SharedText& text, const std::string& name, Role role) {
  if (role == Role::links) {
    fail("{} holds LINQS attributes and labels. The links are in the .cites file.", name);
  }
  const RowSource all = delimited_table(
      text, name, {.header = false, .is_id = [](std::string_view) { return false; }});
  if (all.width < 3) fail("{} needs an id, attributes and a label in each row.", name);

  Line header = {"node"};
  for (Index column = 0; column + 2 < all.width; ++column) header.push_back(std::to_string(column));
  const auto all_but_last = [scan = all.scan](const RowVisitor& visit) {
    scan([&](const Row& row) { visit({row.cells.first(row.cells.size() - 1), row.line}); });
  };
  const auto ends = [scan = all.scan](const RowVisitor& visit) {
    scan([&](const Row& row) {
      visit({std::array{row.cells.front(), row.cells.back()}, row.line});
    });
  };
  const RowSource attributes =
      derived_table({.name = name, .separator = all.separator}, header, all_but_last);
  RowSource labels = derived_table({.name = name}, {"node", "label"}, ends);
  labels.remark("LINQS content: attributes, and in the last column the label");
  if (role == Role::labels) return {labels};
  return {.table = attributes, .labels = labels};
}

void add_content(const std::filesystem::path& cites, const std::string& encoding, Input& input) {
  std::string name = cites.string();
  const std::size_t extension = name.rfind(".cites");
  if (extension == std::string::npos) return;
  name.replace(extension, std::string_view(".cites").size(), ".content");
  if (!file_exists(name)) return;
  Input content =
      content_input(std::make_shared<const Bytes>(decode_text(read_bytes(name), encoding, name)),
                    name, Role::attributes);
  input.attributes = std::move(content.table);
  input.labels = std::move(content.labels);
}

}  // namespace graphkeel

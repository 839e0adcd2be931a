#include "formats/linqs.hpp"

#include "formats/file/file_bytes.hpp"
#include "formats/text/delimited.hpp"

namespace graphkeel {

Input content_input(const std::shared_ptr<const std::string>& text, const std::string& name,
                    Role role) {
  if (role == Role::links) {
    fail("{} holds LINQS attributes and labels. The links are in the .cites file.", name);
  }
  const RowSource all = delimited_table(
      text, name, {.header = false, .is_id = [](std::string_view) { return false; }});
  if (all.width < 3) fail("{} needs an id, attributes and a label in each row.", name);

  RowSource attributes{
      .name = name, .header = {"node"}, .width = all.width - 1, .separator = all.separator};
  for (Index column = 0; column + 2 < all.width; ++column) {
    attributes.header.push_back(std::to_string(column));
  }
  RowSource labels{.name = name, .header = {"node", "label"}, .width = 2};
  for (const Line& line : all.sample) {
    attributes.sample.emplace_back(line.begin(), line.end() - 1);
    labels.sample.push_back({line.front(), line.back()});
  }
  attributes.scan = [scan = all.scan](const auto& visit) {
    scan([&](const Row& row) { visit({row.cells.first(row.cells.size() - 1), row.line}); });
  };
  labels.scan = [scan = all.scan](const auto& visit) {
    scan([&](const Row& row) {
      const Cell ends[] = {row.cells.front(), row.cells.back()};
      visit({ends, row.line});
    });
  };
  labels.remark("LINQS content: attributes, and in the last column the label");
  if (role == Role::labels) return {labels};
  return {.table = attributes, .labels = labels};
}

void add_content(const std::filesystem::path& cites, const std::string& encoding, Input& input) {
  std::string name = cites.string();
  const std::size_t extension = name.rfind(".cites");
  if (extension == std::string::npos) return;
  name.replace(extension, std::string_view(".cites").size(), ".content");
  std::error_code ignored;
  if (!std::filesystem::exists(name, ignored)) return;
  Input content = content_input(
      std::make_shared<const std::string>(decode_text(read_bytes(name), encoding, name)), name,
      Role::attributes);
  input.attributes = std::move(content.table);
  input.labels = std::move(content.labels);
}

}  // namespace graphkeel

#include "io/open_input.hpp"

#include "io/file_bytes.hpp"
#include "io/formats/delimited.hpp"

namespace graphkeel {

Input open_input(const Source& source, Role role, const ReadOptions& options,
                 const std::function<bool(std::string_view)>& is_id) {
  if (const auto* table = std::get_if<Table>(&source)) {
    return {table_sheet({std::shared_ptr<void>(), table}, "The table")};
  }
  const auto& path = std::get<std::filesystem::path>(source);
  const std::string name = display_name(path);
  const auto text =
      std::make_shared<const std::string>(decode_text(read_bytes(path), options.encoding, name));
  return {delimited_sheet(text, name, {role, options.header, options.columns, is_id})};
}

}  // namespace graphkeel

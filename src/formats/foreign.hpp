// Formats that are not read. Each is recognised so that its error can name a way in, and so that
// it is never taken for delimited text.
#pragma once

#include <filesystem>
#include <string_view>

#include "formats/table/input.hpp"

namespace graphkeel {

/// Folders and files that mean something only with their neighbours: OGB's and SNAP's ego nets.
void refuse_foreign_layout(const std::filesystem::path& path, Role role);

void refuse_foreign_bytes(const std::filesystem::path& path, std::string_view bytes);

/// `start` is the first text, in lower case.
void refuse_foreign_text(const std::filesystem::path& path, std::string_view start);

/// The links of an ego net can be read, but lack the ego.
void note_ego_network(const std::filesystem::path& path, RowSource& table);

}  // namespace graphkeel

// LINQS: NAME.cites has the links, and NAME.content rows of id, attributes and label.
#pragma once

#include <filesystem>
#include <memory>
#include <string>

#include "formats/table/input.hpp"

namespace graphkeel {

Input content_input(const std::shared_ptr<const std::string>& text, const std::string& name,
                    Role role);

/// Adds the attributes and labels of the .content file beside `cites`, if there is one.
void add_content(const std::filesystem::path& cites, const std::string& encoding, Input& input);

}  // namespace graphkeel

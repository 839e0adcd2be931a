#pragma once

#include <string>

#include "formats/text/header.hpp"

namespace graphkeel {

/// A graph; or a table, as JSON lines, in any of pandas' layouts, or as values keyed by node.
Input json_input(const std::string& text, const std::string& name, const Expected& expected,
                 LinkKind kind);

}  // namespace graphkeel

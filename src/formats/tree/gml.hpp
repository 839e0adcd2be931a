#pragma once

#include <string>

#include "formats/table/input.hpp"

namespace graphkeel {

/// A node's id is its `label`, as in NetworkX, if each node has its own; else its `id`.
Input gml_input(const std::string& text, const std::string& name, LinkKind kind);

}  // namespace graphkeel

#pragma once

#include <string>

#include "formats/table/input.hpp"

namespace graphkeel {

/// A node's id is its label if each node has its own; else its number, from 1.
Input pajek_input(const std::string& text, const std::string& name, LinkKind kind);

}  // namespace graphkeel

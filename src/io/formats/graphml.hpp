#pragma once

#include <string>

#include "io/table/input.hpp"

namespace graphkeel {

/// The edges with their data, the nodes, and the nodes' data as attributes. Nested graphs are
/// flattened. `text` is UTF-8.
Input graphml_input(const std::string& text, const std::string& name, LinkKind kind);

}  // namespace graphkeel

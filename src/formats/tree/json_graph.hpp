// Whole graphs in JSON: node-link as NetworkX, D3 and vis.js write it, NetworkX's adjacency data,
// Cytoscape's elements, and the JSON Graph Format.
#pragma once

#include <optional>

#include "formats/tree/tree.hpp"

namespace graphkeel {

/// Nothing if `root` is none of them.
std::optional<Input> json_graph_input(const Tree& root, const std::string& name, LinkKind kind);

}  // namespace graphkeel

// Adjacency lists (`a b c d`) and Cytoscape's SIF (`a pp b c d`): a node and its neighbours a line.
#pragma once

#include <memory>
#include <optional>

#include "formats/text/dialect.hpp"
#include "formats/text/header.hpp"

namespace graphkeel {

/// Nothing unless `expected` names one of the two, or the lines have their shape.
std::optional<Input> neighbour_lists(const std::shared_ptr<const std::string>& text,
                                     const std::string& name, const DialectSample& dialect,
                                     const Expected& expected);

}  // namespace graphkeel

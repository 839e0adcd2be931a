// RRGE and its baselines: four losses on the pairs of nodes, each with two encoders.
// See docs/rrge.md.
#pragma once

#include "embed/registry.hpp"

namespace graphkeel {

/// rrge, beta-ge, ml-ge and sips.
std::vector<Method> rrge_methods();

}  // namespace graphkeel

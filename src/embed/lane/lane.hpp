// LANE: spectral embeddings of the links, the attributes and the labels, drawn into one.
// See docs/baselines.md.
#pragma once

#include "embed/registry.hpp"

namespace graphkeel {

Method lane_method();

}  // namespace graphkeel

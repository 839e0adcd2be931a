// FastRP (Chen et al. 2019): random vectors, averaged over neighbours a few times. Nothing is
// trained. See docs/baselines.md.
#pragma once

#include "embed/registry.hpp"

namespace graphkeel {

Method fastrp_method();

}  // namespace graphkeel

// JAME: three encoders, one shared layer, and decoders for links, attributes and labels.
// See docs/jame.md.
#pragma once

#include "embed/registry.hpp"

namespace graphkeel {

Method jame_method();

}  // namespace graphkeel

#pragma once

#include "core/context.hpp"
#include "graphkeel/graph.hpp"

namespace graphkeel {

/// Graph's constructor, on this context. It notes how long the reading took.
Graph read_timed(const GraphSources& sources, const Options& options, const Context& context);

}  // namespace graphkeel

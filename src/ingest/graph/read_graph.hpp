// From users' files and tables to nodes, links, attributes and labels.
#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"
#include "graph/addition.hpp"
#include "graph/graph_view.hpp"
#include "graphkeel/model.hpp"

namespace graphkeel {

/// `options` are read_options(). Negative weights are kept unless `drop-negative` is set.
GraphData read_graph(const GraphSources& sources, const Options& options, const Context& context);

/// The nodes that `old` lacks, with their attributes encoded as its own were. Every link has a new
/// end, unless `old` is timed: then any event that it lacks is added, and there need be no new
/// node. Its time follows the inputs, and not `old`.
Addition read_new_nodes(const GraphView& old, const NewNodes& sources, const Options& options,
                        const Context& context);

}  // namespace graphkeel

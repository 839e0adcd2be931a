#pragma once

#include "graph/graph_data.hpp"

namespace graphkeel {

/// The nodes in an order that puts linked ones close together. A pass over the graph then finds
/// most neighbours in the cache, and in the part that its own thread wrote.
/// Above 0, stretches of `piece` nodes are to hang together as well.
Array<Id> local_order(const GraphData& graph, const Context& context, Index piece = 0);

}  // namespace graphkeel

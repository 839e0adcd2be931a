// Links as lists, by the node that asks. Each matrix is n x n, with a 1 for a link.
#pragma once

#include "graph/graph_data.hpp"

namespace graphkeel {

/// A row lists the other ends of the distinct `links` that have its node at this end. An
/// undirected link is listed at both.
Csr links_by_node(const GraphData& graph, std::span<const Pair> links, LinkEnd end);

/// What a query about new links leaves out: a node's targets or its sources if the graph is
/// one_way(), and else all its neighbours.
Csr known_links(const GraphData& graph, LinkEnd end);

/// The first row of each link, of which events may have several. Hidden rows are left out.
Array<Id> distinct_rows(const GraphData& graph);

/// A flag for each node: whether it has a link that is not hidden.
Array<std::uint8_t> linked_nodes(const GraphData& graph);

/// Whether a model can know of it. Over time, a node exists from its first event, unless it has
/// attributes.
Array<std::uint8_t> predictable_nodes(const GraphData& graph);

}  // namespace graphkeel

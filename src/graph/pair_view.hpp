#pragma once

#include "graph/graph_data.hpp"

namespace graphkeel {

/// What keel's embedding trains on: one undirected row for each pair of the table, hidden if all
/// of the pair's rows are. So, unlike merged(), every mask of a table gives the same rows.
///
/// A pair's weight is the sum of its rows'. Events count half for each quarter of all events that
/// came after them. If any weight is negative, each row counts 1.
GraphData pair_view(const GraphData& graph);
GraphPtr pair_view(const GraphPtr& graph);

/// For each row of a timed graph that is not hidden, the share of those rows that are later.
std::vector<float> event_ages(const GraphData& graph);

}  // namespace graphkeel

#pragma once

#include "graph/graph_view.hpp"

namespace graphkeel {

/// What keel's embedding trains on: one undirected row for each pair of the table, hidden if all
/// of the pair's rows are. So, unlike merged(), every mask of a table gives the same rows.
///
/// A pair's weight is the sum of its rows'. Events count half for each quarter of all events that
/// came after them. If any weight of a relation is negative, each of its rows counts 1. Among
/// several relations, weights are in units of their relation's median, and a pair has the rarest of
/// its relations.
GraphData pair_view(const GraphData& graph);
GraphPtr pair_view(const GraphPtr& graph);

/// What an event of this age counts there.
inline float event_decay(float age) { return std::exp2(-4 * age); }

/// For each row that is not hidden, the place of its pair among the view's rows that are not.
Array<Id> pair_places(const GraphData& graph);

/// For each row of a timed graph that is not hidden, the share of the events that are later. A
/// row that is no event has 0.
Array<float> event_ages(const GraphData& graph);

}  // namespace graphkeel

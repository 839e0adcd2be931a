// A node's place in the graph, whatever its attributes and labels.
#pragma once

#include "core/context.hpp"
#include "graph/graph_data.hpp"
#include "labels/features/feature_columns.hpp"

namespace graphkeel {

constexpr const char* kDegreeFeature = "degree";

/// Degree, PageRank, clustering, core number, and the extremes and spread of the neighbours'
/// degrees. `links` is the adjacency().
FeatureColumns structure_columns(const Csr& links, const Context& context);

/// What the sides, directions, weights and times of its own links say, where the graph has them.
FeatureColumns activity_columns(const GraphData& graph);

}  // namespace graphkeel

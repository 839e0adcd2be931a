// Averaging over neighbours on the host, outside training.
#pragma once

#include "core/context.hpp"
#include "core/matrix.hpp"
#include "graph/coded_attributes.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// D^-1/2 (A + I) D^-1/2 for these link weights (1 if empty). The nodes from `settled` on are new:
/// they hear the old ones, which neither hear them nor count them in their degrees.
Csr normalised_adjacency(const GraphData& graph, std::span<const float> link_weights, Id settled,
                         const Context& context = Context(1));

/// The sum of spreading^k inputs over k = 0..4, in rows of length 1. Inputs wider than about
/// `max_columns` are first hashed into that many with random signs, which keeps cosines up to a
/// noise of 1 / sqrt(columns).
Matrix spread_inputs(const CodedAttributes& inputs, const Csr& propagation, Index max_columns,
                     const Context& context);

/// spread_inputs() takes this many hops.
constexpr Index kSpreadHops = 4;

/// The inputs as spread_inputs() hashes them, before any hop.
Matrix hashed_inputs(const CodedAttributes& inputs, Index max_columns, const Context& context);

/// For each row of `neighbours`, the weighted mean of those `rows`. `self` is the weight of a row
/// of zeros among them, so that weak links say little.
Matrix neighbour_means(const Csr& neighbours, ConstView rows, float self, const Context& context);

}  // namespace graphkeel

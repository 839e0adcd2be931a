#pragma once

#include "core/context.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// For each labelled node, ascending, the probability of every label by what the other nodes'
/// labels say of it. No model enters, since all have trained on the labels in question.
Matrix out_of_fold_probabilities(const GraphData& graph, const Context& context);

}  // namespace graphkeel

// The heads that a method gets for the jobs that it has none of its own for. Each is a
// logistic regression on the embeddings, fitted on the graph that the method saw.
#pragma once

#include "embed/common/pair_head.hpp"
#include "graph/attribute_coding.hpp"
#include "learn/statistics/probe.hpp"

namespace graphkeel {

PairHead probe_links(const GraphData& graph, ConstView embeddings, const Context& context);

/// Numeric attributes are predicted in standard units.
LinearHead probe_attributes(const Attributes& attributes, const AttributeCoding& coding,
                            ConstView embeddings, const Context& context);

/// On the labelled ones among `nodes`.
LinearHead probe_labels(const Labels& labels, Array<Id> nodes, ConstView embeddings, float ridge,
                        const Context& context);

}  // namespace graphkeel

#pragma once

#include "graph/graph_data.hpp"

namespace graphkeel {

/// How many times as many events to expect in the `span` after the graph's last one as in the span
/// before it. Hidden rows count too. A steady trend is followed, and bursts are not.
double activity_growth(const GraphData& graph, double span);

/// The span that probabilities are about, if they were measured on this one: the graph's horizon,
/// if it has one.
inline double answered_span(const GraphData& graph, double measured) {
  return graph.horizon > 0 ? graph.horizon : measured;
}

/// The events to expect in the next answered_span(), over those of the last `measured` span.
inline double expected_growth(const GraphData& graph, double measured) {
  return measured > 0 ? activity_growth(graph, measured) * answered_span(graph, measured) / measured
                      : 1;
}

}  // namespace graphkeel

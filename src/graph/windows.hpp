// How many of the latest events a fold hides.
#pragma once

#include "graph/graph_data.hpp"

namespace graphkeel {

/// The share of the events that one window takes. Without a horizon, that is 15%. With one, it is
/// the share that a horizon holds lately, but at least `least_events` or 15%, and at most 40%.
double window_share(const GraphData& graph, Index least_events);

/// Hidden events count too.
double share_of_events_after(const GraphData& graph, double time);

/// The time of the last row that is not hidden, or -infinity.
double last_shown_time(const GraphData& graph);

}  // namespace graphkeel

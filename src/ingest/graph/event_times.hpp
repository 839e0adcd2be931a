// The times of a graph's events, as people read them.
#pragma once

#include <optional>
#include <string>

#include "formats/table/time_reader.hpp"
#include "graph/graph_view.hpp"

namespace graphkeel {

/// How the times were read, and their range. Nothing unless the graph is timed.
std::optional<KnownTimes> known_times(const GraphData& graph);
/// The same, without a pass over the links.
std::optional<KnownTimes> known_times(const GraphView& graph);

/// A date in UTC, with the time of day if it is not midnight, or else the plain number.
std::string time_text(const GraphData& graph, double time);
/// The same for many. A NaN is "".
std::vector<std::string> time_texts(const GraphData& graph, std::span<const double> times);

/// "27 days", "5 hours" or "3.5 years"; "12 units of time" for plain numbers.
std::string span_text(const GraphData& graph, double span);

}  // namespace graphkeel

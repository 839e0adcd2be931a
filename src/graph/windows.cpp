#include "graph/windows.hpp"

#include <algorithm>

namespace graphkeel {

double window_share(const GraphData& graph, Index least_events) {
  constexpr double kUsual = 0.15;
  constexpr double kMost = 0.4;
  if (graph.horizon == 0) return kUsual;
  Array<double> times;
  for (Id row : graph.link_rows()) {
    if (graph.is_event(row)) times.push_back(graph.links.time(row));
  }
  if (times.empty()) return kUsual;
  const auto count = static_cast<double>(times.size());
  const double last = std::ranges::max(times);
  const auto recent = times.end() - 1 - static_cast<Index>(kUsual * count);
  std::ranges::nth_element(times, recent);
  // One short span may be a night or a burst, so the pace is that of the usual window.
  const double span = std::max(graph.horizon, last - *recent);
  const auto within = std::ranges::count_if(times, [&](double time) { return time > last - span; });
  const double share = static_cast<double>(within) / count * graph.horizon / span;
  return std::clamp(share, std::min(static_cast<double>(least_events) / count, kUsual), kMost);
}

double share_of_events_after(const GraphData& graph, double time) {
  double all = 0;
  double later = 0;
  for (Index row = 0; row < graph.links.size(); ++row) {
    if (!graph.is_event(row)) continue;
    ++all;
    later += graph.links.time(row) > time ? 1 : 0;
  }
  return later / std::max(all, 1.0);
}

double last_shown_time(const GraphData& graph) {
  double last = -INFINITY;
  for (Index row = 0; row < graph.links.size(); ++row) {
    if (graph.shows(row)) last = std::max(last, graph.links.time(row));
  }
  return last;
}

}  // namespace graphkeel

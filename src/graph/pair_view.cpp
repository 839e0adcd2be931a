#include "graph/pair_view.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace graphkeel {

std::vector<float> event_ages(const GraphData& graph) {
  if (!graph.timed()) return {};
  std::vector<std::pair<double, Id>> events;
  events.reserve(graph.link_count());
  for (Id row : graph.link_rows()) events.emplace_back(graph.links.times[row], row);
  std::ranges::sort(events, std::greater());
  std::vector<float> ages(graph.links.size());
  for (std::size_t k = 0, later = 0; k < events.size(); ++k) {
    if (events[k].first != events[later].first) later = k;
    ages[events[k].second] = static_cast<float>(later) / static_cast<float>(events.size());
  }
  return ages;
}

GraphData pair_view(const GraphData& graph) {
  if (graph.plain()) return graph;
  const LinkTable& links = graph.links;
  const std::vector<float> ages = event_ages(graph);
  bool any_negative = false;
  for (Index row = 0; row < std::ssize(links.weights); ++row)
    any_negative = any_negative || (graph.shows(row) && links.weights[row] < 0);
  std::vector<Pair> pairs;
  std::vector<float> weights;
  std::vector<bool> hidden;
  for (Index row = 0; row < links.size();) {
    const Pair pair = pairs.emplace_back(links.pair(row));
    double sum = 0;
    for (; row < links.size() && links.pair(row) == pair; ++row) {
      if (!graph.shows(row)) continue;
      const double decay = ages.empty() ? 1 : std::exp2(-4 * ages[row]);
      sum += decay * (any_negative ? 1 : links.weight(row));
    }
    using Limits = std::numeric_limits<float>;
    hidden.push_back(sum == 0);
    weights.push_back(
        sum == 0 ? 1 : static_cast<float>(std::clamp<double>(sum, Limits::min(), Limits::max())));
  }
  GraphData view = graph;
  view.links = {std::move(pairs), std::move(weights)};
  view.hidden = graph.hidden.empty() ? std::vector<bool>() : std::move(hidden);
  view.schema.relations[0].directed = false;
  return view;
}

GraphPtr pair_view(const GraphPtr& graph) {
  return graph->plain() ? graph : std::make_shared<const GraphData>(pair_view(*graph));
}

}  // namespace graphkeel

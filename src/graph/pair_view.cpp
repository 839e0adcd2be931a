#include "graph/pair_view.hpp"

#include <algorithm>
#include <cmath>
#include <limits>

namespace graphkeel {
namespace {

/// The median weight of each relation, or 0 for one that has a negative weight.
Array<double> weight_units(const GraphData& graph) {
  Array<double> units(graph.schema.relations.size(), 1);
  std::vector<Array<float>> weights(units.size());
  for (Index row = 0; row < std::ssize(graph.links.weights); ++row) {
    if (!graph.shows(row)) continue;
    if (graph.links.weights[row] < 0) units[graph.links.relation(row)] = 0;
    if (graph.heterogeneous())
      weights[graph.links.relation(row)].push_back(graph.links.weights[row]);
  }
  for (std::size_t r = 0; r < units.size(); ++r) {
    if (weights[r].empty() || units[r] == 0) continue;
    const auto middle = weights[r].begin() + std::ssize(weights[r]) / 2;
    std::ranges::nth_element(weights[r], middle);
    units[r] = *middle;
  }
  return units;
}

/// For each pair of the table, the rarest of its relations.
Array<Id> rarest_relations(const GraphData& graph) {
  const LinkTable& links = graph.links;
  Array<Index> sizes(graph.schema.relations.size());
  for (Id relation : links.relations) ++sizes[relation];
  Array<Id> rarest;
  for (Index row = 0; row < std::ssize(links.relations); ++row) {
    const Id relation = links.relations[row];
    if (row == 0 || links.pair(row) != links.pair(row - 1)) rarest.push_back(relation);
    if (sizes[relation] < sizes[rarest.back()]) rarest.back() = relation;
  }
  return rarest;
}

}  // namespace

Array<Id> pair_places(const GraphData& graph) {
  Array<Id> places;
  Pair last;
  for (Id row : graph.link_rows()) {
    const Pair pair = graph.links.pair(row);
    places.push_back(places.empty() ? 0 : places.back() + (pair == last ? 0 : 1));
    last = pair;
  }
  return places;
}

Array<float> event_ages(const GraphData& graph) {
  if (!graph.timed()) return {};
  Array<std::pair<double, Id>> events;
  events.reserve(graph.link_count());
  for (Id row : graph.link_rows()) {
    if (graph.is_event(row)) events.emplace_back(graph.links.times[row], row);
  }
  std::ranges::sort(events, std::greater());
  Array<float> ages(graph.links.size());
  for (std::size_t k = 0, later = 0; k < events.size(); ++k) {
    if (events[k].first != events[later].first) later = k;
    ages[events[k].second] = static_cast<float>(later) / static_cast<float>(events.size());
  }
  return ages;
}

GraphData pair_view(const GraphData& graph) {
  if (graph.plain()) return graph;
  const LinkTable& links = graph.links;
  const Array<float> ages = event_ages(graph);
  const Array<double> units = weight_units(graph);
  Array<Pair> pairs;
  Array<float> weights;
  Array<bool> hidden;
  for (Index row = 0; row < links.size();) {
    const Pair pair = pairs.emplace_back(links.pair(row));
    double sum = 0;
    for (; row < links.size() && links.pair(row) == pair; ++row) {
      if (!graph.shows(row)) continue;
      const double decay = ages.empty() ? 1 : event_decay(ages[row]);
      const double unit = units[links.relation(row)];
      sum += decay * (unit == 0 ? 1 : links.weight(row) / unit);
    }
    using Limits = std::numeric_limits<float>;
    hidden.push_back(sum == 0);
    weights.push_back(
        sum == 0 ? 1 : static_cast<float>(std::clamp<double>(sum, Limits::min(), Limits::max())));
  }
  GraphData view = graph;
  view.links = {std::move(pairs), std::move(weights), rarest_relations(graph)};
  view.hidden = graph.hidden.empty() ? Array<bool>() : std::move(hidden);
  for (Relation& relation : view.schema.relations) relation.directed = false;
  return view;
}

GraphPtr pair_view(const GraphPtr& graph) {
  return graph->plain() ? graph : view_of(pair_view(*graph));
}

}  // namespace graphkeel

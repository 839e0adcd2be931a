#include "labels/features/neighbourhoods.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "graph/link_lists.hpp"
#include "graph/pair_view.hpp"

namespace graphkeel {
namespace {

/// Each row's weights get a mean of 1, so that the links' unit does not matter.
Csr with_unit_weights(Csr links) {
  for (Index i = 0; i < links.rows(); ++i) {
    const std::span weights(links.values.data() + links.offsets[i], links.count(i));
    const double total = std::accumulate(weights.begin(), weights.end(), 0.0);
    for (float& weight : weights)
      weight = static_cast<float>(weight / total * static_cast<double>(weights.size()));
  }
  return links;
}

}  // namespace

std::vector<Neighbourhood> neighbourhoods_of(const GraphData& graph) {
  std::vector<Neighbourhood> all = {{"neighbours", "neighbours", adjacency(graph)}};
  if (graph.one_way()) {
    all.push_back({"targets", "its targets", known_links(graph, LinkEnd::source)});
    all.push_back({"sources", "its sources", known_links(graph, LinkEnd::target)});
  }
  const auto add_weighted = [&](std::string key, std::string title, const auto& weight_of) {
    Array<float> weights(graph.links.size());
    for (Index row = 0; row < graph.links.size(); ++row) weights[row] = weight_of(row);
    const Csr sums = adjacency(graph, weights);
    Csr links = sums.filtered([&](Pair, Index at) { return std::isnormal(sums.values[at]); });
    all.push_back({std::move(key), std::move(title), with_unit_weights(std::move(links))});
  };
  const LinkTable& links = graph.links;
  if (!links.weights.empty()) {
    add_weighted("strong", "neighbours by weight",
                 [&](Index row) { return std::max(links.weight(row), 0.0F); });
  }
  if (std::ranges::any_of(links.weights, [](float weight) { return weight < 0; })) {
    add_weighted("negative", "neighbours by negative links",
                 [&](Index row) { return std::max(-links.weight(row), 0.0F); });
  }
  if (graph.timed()) {
    const Array<float> ages = event_ages(graph);
    add_weighted("recent", "recent neighbours",
                 [&](Index row) { return std::exp2(-10 * ages[row]); });
  }
  return all;
}

}  // namespace graphkeel

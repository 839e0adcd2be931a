#include "graph/hub_weights.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/permutation.hpp"
#include "graph/hiding.hpp"
#include "graph/link_lists.hpp"

namespace graphkeel {

HubWeights::HubWeights(const GraphData& graph) {
  constexpr double kHubShare = 0.05;  // of all links; beyond it, a weight falls as degree^-3
  constexpr double kHubDegree = 100;
  constexpr double kEnoughLinks = 1000;  // to validate on, where nearly all links are hubs'
  const Array<Id> degrees = degrees_of(graph);
  const double links = std::accumulate(degrees.begin(), degrees.end(), 0.0) / 2;
  for (double most = std::max(kHubShare * links, kHubDegree);
       std::ranges::any_of(degrees, [&](Id degree) { return degree > most; }); most *= 1.25) {
    for (Id degree : degrees)
      of_node_.push_back(degree > most ? static_cast<float>(std::pow(most / degree, 3)) : 1);
    if (of_links(graph) >= std::min(kEnoughLinks, links / 2)) break;
    of_node_.clear();
  }
  if (none()) return;
  Array<float> sums(graph.size());
  for (Id row : distinct_rows(graph)) {
    const Pair link = graph.links.ends[row];
    for (Id end : {link.first, link.second}) sums[end] += of(link);
  }
  for (Id node = 0; node < graph.size(); ++node) {
    if (degrees[node] > 0) of_node_[node] = std::min(of_node_[node], sums[node]);
  }
}

double HubWeights::of_links(const GraphData& graph) const {
  double sum = 0;
  for (Id row : distinct_rows(graph)) sum += of(graph.links.ends[row]);
  return sum;
}

Array<Pair> HubWeights::non_links(const GraphData& graph, Index count, Random& random) const {
  if (none()) return draw_non_links(graph, count, random);
  Array<Id> nodes = all_ids(graph.size());
  std::erase_if(nodes, [&](Id node) { return random.uniform() > of(node); });
  Array<Pair> pairs = draw_non_links(subgraph(graph, nodes), count, random);
  for (Pair& pair : pairs) pair = {nodes[pair.first], nodes[pair.second]};
  return pairs;
}

}  // namespace graphkeel

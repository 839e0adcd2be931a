#include "links/rerank/newcomers.hpp"

#include <algorithm>
#include <cmath>
#include <set>

#include "graph/link_lists.hpp"
#include "learn/statistics/calibration.hpp"

namespace graphkeel {
namespace {

constexpr int kFewest = 5;

}  // namespace

bool hides_links_of_newcomers(const Fold& fold) {
  const Array<std::uint8_t> linked = linked_nodes(*fold.graph);
  const auto is_newcomer = [&](Id node) {
    return linked[node] == 0 && !fold.graph->attributes.describes(node);
  };
  const auto has_newcomer = [&](Pair link) {
    return is_newcomer(link.first) || is_newcomer(link.second);
  };
  return std::ranges::count_if(fold.held.links.positives, has_newcomer) >= kFewest;
}

Array<float> newcomer_offsets(const Fold& fold, const Reranker& reranker, const Context& context) {
  constexpr Index kSampled = 500;
  const GraphView& graph = *fold.graph;
  const Array<std::uint8_t> known = predictable_nodes(graph);
  Array<Id> nodes[2][2];  // by their end, and then by whether they are known
  for (Id node = 0; node < graph.size(); ++node) {
    for (const int end : {0, 1}) {
      if (!graph.bipartite() || graph.side_of(node) == end) nodes[end][known[node]].push_back(node);
    }
  }
  std::set<Pair> first_links;
  for (Id row : fold.held.link_rows) {
    const Pair link = graph.as_given(graph.links.ends[row]);
    if (graph.has_link(link)) continue;
    first_links.insert(link);
    if (!graph.oriented()) first_links.insert(reversed(link));
  }
  double counts[2][2] = {};  // by whether the source is known, and the target
  for (const auto [source, target] : first_links) ++counts[known[source]][known[target]];
  if (counts[0][1] + counts[1][0] < kFewest || counts[1][1] < kFewest) return {};
  const auto rate_of = [&](int source, int target) {
    return (counts[source][target] + 0.5) /
           static_cast<double>(nodes[0][source].size() * nodes[1][target].size());
  };

  // This gives the logarithm of a score's rate of links, over the mean rate of known pairs.
  const auto scores_of = [&](std::span<const Pair> pairs) {
    return reranker.link_scores(pairs.first(std::min(std::ssize(pairs), kSampled)), 1, context);
  };
  const Calibration ratio =
      Calibration::fit(scores_of(fold.held.links.positives), scores_of(fold.held.links.negatives));
  if (!(ratio.slope > 0.1F)) return {};
  Random random(0, "newcomers");
  Array<float> offsets(2);
  for (const int end : {0, 1}) {
    const Array<Id>& sources = nodes[0][end];
    const Array<Id>& targets = nodes[1][1 - end];
    if (sources.empty() || targets.empty()) continue;
    Array<Pair> pairs(kSampled);
    for (Pair& pair : pairs)
      pair = {sources[random.below(std::ssize(sources))],
              targets[random.below(std::ssize(targets))]};
    double mean = 1e-30;
    for (float score : scores_of(pairs))
      mean += std::exp(ratio.slope * score + ratio.intercept) / kSampled;
    offsets[end] =
        static_cast<float>(std::log(rate_of(end, 1 - end) / rate_of(1, 1) / mean) / ratio.slope);
  }
  return offsets;
}

}  // namespace graphkeel

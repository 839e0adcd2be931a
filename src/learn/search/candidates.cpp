#include "learn/search/candidates.hpp"

#include <algorithm>

namespace graphkeel {

void exclude_known(const GraphData& graph, PatchedRows known, Id source, std::span<float> scores) {
  for (Id node = 0; node < std::ssize(graph.node_type); ++node) {
    if (!graph.may_link(source, node)) scores[node] = kExcluded;
  }
  scores[source] = kExcluded;
  for (Id linked : known.row(source)) scores[linked] = kExcluded;
}

Array<SampledCandidate> sample_candidates(std::span<float> scores, Random random,
                                          const CandidateSampling& config) {
  const Index size = std::ssize(scores);
  Index ranked = config.hardest;
  while (10 * ranked <= size / 20) ranked *= 10;
  const Ranking best = best_of(scores, ranked);

  Array<SampledCandidate> chosen;
  for (Index rank = 0, stride = 1, band_end = config.hardest; rank < std::ssize(best);
       rank += stride) {
    if (rank == band_end) {
      band_end *= 10;
      stride = (band_end - rank) / config.per_band;
    }
    const Index count = std::min(stride, std::ssize(best) - rank);
    const Scored drawn = best[rank + random.below(count)];
    chosen.push_back({drawn.id, drawn.score, static_cast<double>(count)});
  }
  for (const Scored& taken : best) scores[taken.id] = kExcluded;
  for (Index k = 0; k < config.per_band; ++k) {
    const auto node = static_cast<Id>(random.below(size));
    if (scores[node] != kExcluded)
      chosen.push_back(
          {node, scores[node], static_cast<double>(size) / static_cast<double>(config.per_band)});
  }
  return chosen;
}

}  // namespace graphkeel

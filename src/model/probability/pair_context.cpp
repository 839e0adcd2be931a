#include "model/probability/pair_context.hpp"

#include <algorithm>
#include <cmath>

namespace graphkeel {

PairContext::PairContext(const Predictor& predictor, const Context& context)
    : predictor_(predictor),
      context_(context),
      known_(adjacency(predictor.graph())),
      levels_(known_.rows(), std::nanf("")) {}

void PairContext::offer(Id node, const Ranking& best) {
  const auto counted = std::span(best).first(std::min(std::ssize(best), kBestScores));
  levels_[node] = 0;
  for (const Scored& link : counted)
    levels_[node] += link.score / static_cast<float>(counted.size());
}

Matrix PairContext::features(std::span<const ScoredPair> pairs, float knee) {
  std::vector<Id> unknown;
  for (const ScoredPair& each : pairs) {
    for (Id end : {each.pair.first, each.pair.second}) {
      if (!std::isnan(levels_[end])) continue;
      levels_[end] = 0;
      unknown.push_back(end);
    }
  }
  if (!unknown.empty()) {
    // A level hardly changes when one of the best is missed, so the search may be a rough one.
    const LinkSearchConfig rough{.max_exact_pairs = 20'000'000,
                                 .shortlist = 0,
                                 .index = {.cells_reached = 6, .min_reach = 1024}};
    std::ranges::sort(unknown);
    const std::vector<Ranking> best =
        search_links(predictor_, known_, unknown, kBestScores, {}, rough, context_);
    for (std::size_t k = 0; k < unknown.size(); ++k) offer(unknown[k], best[k]);
  }

  Matrix values(std::ssize(pairs), std::ssize(kFeatures));
  context_.for_each(values.rows(), 4096, [&](Index p) {
    const auto [a, b] = pairs[p].pair;
    const float lower = std::log1p(static_cast<float>(std::min(known_.count(a), known_.count(b))));
    const float higher = std::log1p(static_cast<float>(std::max(known_.count(a), known_.count(b))));
    const float row[] = {pairs[p].score,
                         std::max(pairs[p].score - knee, 0.0F),
                         std::min(levels_[a], levels_[b]),
                         std::max(levels_[a], levels_[b]),
                         lower,
                         higher,
                         lower * higher,
                         (lower == 0 ? 1.0F : 0) + (higher == 0 ? 1.0F : 0),
                         lower == 0 ? pairs[p].score - knee : 0};
    std::ranges::copy(row, values.row(p));
  });
  return values;
}

}  // namespace graphkeel

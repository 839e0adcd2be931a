#include "methods/keel/predict/pair_scorer.hpp"

#include <algorithm>

#include "analysis/conditional_logit.hpp"
#include "core/random.hpp"
#include "search/neighbours.hpp"

namespace graphkeel {
namespace {

constexpr Index kMaxFittedLinks = 500;
constexpr Index kHardCandidates = 60;
constexpr Index kRandomCandidates = 30;

/// The candidates of one query: its true target first, the hardest others, then samples that stand
/// for the rest.
struct Candidates {
  void add(Pair pair, double count) {
    pairs.push_back(pair);
    stands_for.push_back(count);
  }

  std::vector<Pair> pairs;
  std::vector<double> stands_for;
};

Candidates candidates_for(Pair query, std::span<float> scores, const GraphData& graph,
                          const Csr& neighbours, Random random) {
  for (Id node = 0; node < graph.size(); ++node) {
    if (!graph.may_link(query.first, node)) scores[node] = kExcluded;
  }
  for (Id node : neighbours.row(query.first)) scores[node] = kExcluded;
  scores[query.second] = kExcluded;
  Candidates chosen{{query}, {1}};
  // In a large graph, a few random nodes would miss the thousands that are fairly hard, and the fit
  // would then turn against whatever makes the hardest ones hard. So each tenfold band of the next
  // ranks gets a sample of its own.
  Index ranked = kHardCandidates;
  while (graph.size() >= kLargeGraph && 10 * ranked <= graph.size() / 20) ranked *= 10;
  const Ranking hardest = best_of(scores, ranked);
  for (Index rank = 0, stride = 1, band_end = kHardCandidates; rank < std::ssize(hardest);
       rank += stride) {
    if (rank == band_end) {
      band_end *= 10;
      stride = (band_end - rank) / kRandomCandidates;
    }
    const Index drawn =
        stride > 1 ? std::min(rank + random.below(stride), std::ssize(hardest) - 1) : rank;
    chosen.add({query.first, hardest[drawn].id}, static_cast<double>(stride));
  }
  for (const Scored& hard : hardest) scores[hard.id] = kExcluded;
  for (Index k = 0; k < kRandomCandidates; ++k) {
    const auto node = static_cast<Id>(random.below(graph.size()));
    if (scores[node] != kExcluded)
      chosen.add({query.first, node}, static_cast<double>(graph.size()) / kRandomCandidates);
  }
  return chosen;
}

}  // namespace

std::vector<float> default_pair_weights() {
  std::vector<float> weights(kPairFeatureCount);
  weights[kPopularity] = 1.1F;
  weights[kDegree] = 0.1F;
  weights[kUnlinked] = 1.3F;
  weights[kLocalDensity] = -2;
  weights[kDegreeGap] = 0.25F;
  weights[kDegreeProduct] = -0.15F;
  weights[kCosine] = 7.5F;
  weights[kOwnAttributes] = 1.5F;
  weights[kSpreadAttributes] = 3.5F;
  weights[kAnyShared] = 0.1F;
  weights[kAllocation] = 0.3F;
  weights[kAdamicAdar] = -0.5F;
  weights[kThreeHop] = 0.9F;
  return weights;
}

std::vector<float> fit_pair_weights(const GraphData& graph, const PairFeatures& features,
                                    std::span<const Pair> held, std::uint64_t seed,
                                    const Context& context) {
  const std::vector<float> prior = default_pair_weights();
  const PairMix mix = features.mix(prior);

  std::vector<Pair> queries;
  std::vector<Id> sources;
  for (const auto [a, b] : held.first(std::min(std::ssize(held), kMaxFittedLinks))) {
    queries.insert(queries.end(), {{a, b}, {b, a}});
    sources.insert(sources.end(), {a, b});
  }
  std::vector<Candidates> groups(queries.size());
  for_score_rows(
      sources, graph.size(),
      [&](auto block, View scores) { features.score_rows(block, mix, scores, context); }, context,
      [&](Index q, std::span<float> scores) {
        groups[q] = candidates_for(queries[q], scores, graph, features.neighbours(),
                                   Random(seed, "pair scorer", q));
      });

  std::vector<Pair> pairs;
  for (const Candidates& group : groups)
    pairs.insert(pairs.end(), group.pairs.begin(), group.pairs.end());
  const std::vector<PairValues> values = features.of(pairs, context);
  ConditionalLogit choices(kPairFeatureCount);
  auto next = values.begin();
  for (const Candidates& group : groups) {
    choices.add_chosen(*next++);
    for (Index k = 1; k < std::ssize(group.pairs); ++k)
      choices.add_other(*next++, group.stands_for[k]);
  }
  return choices.fit(prior, /*l2=*/5);
}

}  // namespace graphkeel

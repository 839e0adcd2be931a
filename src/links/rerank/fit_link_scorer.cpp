#include "links/rerank/fit_link_scorer.hpp"

#include <algorithm>
#include <map>

#include "core/largeness.hpp"
#include "learn/statistics/conditional_logit.hpp"

namespace graphkeel {

LinkScorerConfig LinkScorerConfig::at(Effort effort, const GraphData& graph) {
  if (effort == Effort::best) return {};
  const double min_gain = 0.05 * largeness(graph.size());
  if (effort == Effort::normal) {
    return {.min_positives = std::clamp<Index>(200'000'000 / graph.size(), 200, 750),
            .min_gain = min_gain};
  }
  return {.max_positives = 150,
          .min_positives = 150,
          .negatives = {.hardest = 20, .per_band = 10},
          .l2 = 3,
          .min_gain = min_gain};
}

ScorerExamples::ScorerExamples(const GraphData& graph, const PairFeatures& values,
                               std::vector<Id> features, std::span<const Pair> held,
                               std::uint64_t seed, const Context& context,
                               const LinkScorerConfig& config)
    : config_(config), features_(std::move(features)) {
  const Index affordable =
      std::clamp(config.max_scores / 2 / graph.size(), config.min_positives, config.max_positives);
  for (const auto [a, b] : held.first(std::min(std::ssize(held), affordable)))
    queries_.insert(queries_.end(), {{a, b}, {b, a}});
  // A hub asks many times, and is scored once.
  std::vector<Id> sources;
  std::map<Id, std::vector<Index>> asked_by;
  for (Index q = 0; q < std::ssize(queries_); ++q) {
    if (asked_by[queries_[q].first].empty()) sources.push_back(queries_[q].first);
    asked_by[queries_[q].first].push_back(q);
  }

  const bool with_paths = signals_needed_by(features_).paths;
  const Csr links = with_paths ? Csr() : adjacency(graph);
  const Csr& known = with_paths ? values.signals().paths.neighbours() : links;
  const PairWeights weights = prior_link_weights(features_);
  negatives_.resize(queries_.size());
  for_score_rows(
      sources, graph.size(),
      [&](auto block, View scores) { values.score_rows(block, {weights}, scores, context); },
      context,
      [&](Index s, std::span<float> scores) {
        exclude_known(graph, known, sources[s], scores);
        std::vector<float> left;
        for (Index q : asked_by.at(sources[s])) {
          left.assign(scores.begin(), scores.end());
          left[queries_[q].second] = kExcluded;
          negatives_[q] = sample_candidates(left, Random(seed, "pair scorer", q), config.negatives);
        }
      });

  std::vector<Pair> pairs;
  for (std::size_t q = 0; q < queries_.size(); ++q) {
    pairs.push_back(queries_[q]);
    for (const SampledCandidate& negative : negatives_[q])
      pairs.push_back({queries_[q].first, negative.id});
  }
  rows_ = values.of(pairs, features_, context);
}

ScorerExamples::Fit ScorerExamples::fit_with(std::span<const Id> chosen,
                                             const LinkFilter& tunes) const {
  std::vector<Index> columns;
  std::vector<float> prior;
  for (Id feature : chosen) {
    columns.push_back(std::ranges::find(features_, feature) - features_.begin());
    prior.push_back(pair_feature_table()[feature].prior);
  }
  std::vector<float> row(chosen.size());
  const auto row_at = [&](Index at) {
    std::ranges::transform(columns, row.begin(), [&](Index k) { return rows_(at, k); });
    return std::span(row);
  };
  ConditionalLogit logit(std::ssize(chosen));
  double count = 0;
  for (Index q = 0, first = 0; q < std::ssize(queries_); first += 1 + std::ssize(negatives_[q++])) {
    if (!tunes(queries_[q - q % 2])) continue;
    ++count;
    logit.add_chosen(row_at(first));
    for (Index k = 0; k < std::ssize(negatives_[q]); ++k)
      logit.add_other(row_at(first + 1 + k), negatives_[q][k].weight);
  }
  const std::vector<float> fitted = logit.fit(prior, config_.l2);
  Fit result{{}, config_.min_gain > 0 ? logit.loss(fitted) / std::max(count, 1.0) : 0};
  for (std::size_t k = 0; k < chosen.size(); ++k) result.weights[chosen[k]] = fitted[k];
  return result;
}

// Backward elimination, of the most expensive kind first.
PairWeights ScorerExamples::fit(const LinkFilter& tunes) const {
  std::vector<Id> kept = features_;
  Fit best = fit_with(kept, tunes);
  if (config_.min_gain == 0) return best.weights;
  for (const auto signal : {&SignalNeeds::paths, &SignalNeeds::spread, &SignalNeeds::attributes}) {
    std::vector<Id> fewer = kept;
    std::erase_if(fewer, [&](Id feature) { return signals_needed_by({&feature, 1}).*signal; });
    if (fewer.empty() || fewer.size() == kept.size()) continue;
    Fit without = fit_with(fewer, tunes);
    if (without.loss < best.loss + config_.min_gain)
      std::tie(best, kept) = std::pair(without, fewer);
  }
  return best.weights;
}

}  // namespace graphkeel

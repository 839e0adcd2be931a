#include "embed/keel/predict/link_scorer.hpp"

#include <algorithm>
#include <map>

#include "core/errors.hpp"
#include "learn/statistics/conditional_logit.hpp"

namespace graphkeel {
namespace {

bool is_met(Needs needs, const GraphData& graph) {
  if (needs == Needs::attributes) return graph.attributes.count() > 0;
  if (needs == Needs::dense_block) return graph.attributes.dense.width() > 0;
  return needs != Needs::an_older_model;
}

/// Queries whose first row is the right answer, with the values of some features.
struct Choices {
  std::span<const Id> features;
  Matrix rows;
  std::vector<std::vector<SampledCandidate>> negatives;

  struct Fit {
    PairWeights weights;
    double loss;  // of a query
  };

  /// With these of the features.
  Fit fit(std::span<const Id> chosen, double l2) const {
    std::vector<Index> columns;
    std::vector<float> prior;
    for (Id feature : chosen) {
      columns.push_back(std::ranges::find(features, feature) - features.begin());
      prior.push_back(pair_feature_table()[feature].prior);
    }
    std::vector<float> row(chosen.size());
    Index next = 0;
    const auto next_row = [&] {
      std::ranges::transform(columns, row.begin(), [&](Index k) { return rows(next, k); });
      ++next;
      return std::span(row);
    };
    ConditionalLogit logit(std::ssize(chosen));
    for (const auto& group : negatives) {
      logit.add_chosen(next_row());
      for (const SampledCandidate& negative : group) logit.add_other(next_row(), negative.weight);
    }
    const std::vector<float> fitted = logit.fit(prior, l2);
    Fit result{{}, logit.loss(fitted) / static_cast<double>(negatives.size())};
    for (std::size_t k = 0; k < chosen.size(); ++k) result.weights[chosen[k]] = fitted[k];
    return result;
  }
};

/// Backward elimination, of the most expensive kind first.
PairWeights fit_without_idle_signals(const Choices& choices, const LinkScorerConfig& config) {
  std::vector<Id> kept(choices.features.begin(), choices.features.end());
  Choices::Fit best = choices.fit(kept, config.l2);
  if (config.min_gain == 0) return best.weights;
  for (const auto signal : {&SignalNeeds::paths, &SignalNeeds::spread, &SignalNeeds::attributes}) {
    std::vector<Id> fewer = kept;
    std::erase_if(fewer, [&](Id feature) { return signals_needed_by({&feature, 1}).*signal; });
    if (fewer.empty() || fewer.size() == kept.size()) continue;
    Choices::Fit without = choices.fit(fewer, config.l2);
    if (without.loss < best.loss + config.min_gain)
      std::tie(best, kept) = std::pair(without, fewer);
  }
  return best.weights;
}

}  // namespace

LinkScorerConfig LinkScorerConfig::at(Effort effort, const GraphData& graph) {
  if (effort == Effort::best) return {};
  const double min_gain = graph.size() >= kLargeGraph ? 0.05 : 0;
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

std::vector<Id> link_features_for(const GraphData& graph,
                                  const std::vector<std::string>& left_out) {
  std::vector<Id> features;
  for (const PairFeature& feature : pair_feature_table()) {
    if (is_met(feature.needs, graph) && std::ranges::count(left_out, feature.name) == 0)
      features.push_back(find_pair_feature(feature.name));
  }
  if (features.empty()) fail<UsageError>("--without-features leaves no feature to score links by.");
  return features;
}

PairWeights prior_link_weights(std::span<const Id> features) {
  PairWeights weights;
  for (Id feature : features) weights[feature] = pair_feature_table()[feature].prior;
  return weights;
}

PairWeights fit_link_weights(const GraphData& graph, const PairFeatures& values,
                             std::span<const Id> features, std::span<const Pair> held,
                             std::uint64_t seed, const Context& context,
                             const LinkScorerConfig& config) {
  const Index affordable =
      std::clamp(config.max_scores / 2 / graph.size(), config.min_positives, config.max_positives);
  std::vector<Pair> queries;
  for (const auto [a, b] : held.first(std::min(std::ssize(held), affordable)))
    queries.insert(queries.end(), {{a, b}, {b, a}});
  // A hub asks many times, and is scored once.
  std::vector<Id> sources;
  std::map<Id, std::vector<Index>> asked_by;
  for (Index q = 0; q < std::ssize(queries); ++q) {
    if (asked_by[queries[q].first].empty()) sources.push_back(queries[q].first);
    asked_by[queries[q].first].push_back(q);
  }

  const bool with_paths = signals_needed_by(features).paths;
  const Csr links = with_paths ? Csr() : adjacency(graph);
  const Csr& known = with_paths ? values.signals().paths.neighbours() : links;
  const PairWeights weights = prior_link_weights(features);
  std::vector<std::vector<SampledCandidate>> negatives(queries.size());
  for_score_rows(
      sources, graph.size(),
      [&](auto block, View scores) { values.score_rows(block, {weights}, scores, context); },
      context,
      [&](Index s, std::span<float> scores) {
        exclude_known(graph, known, sources[s], scores);
        std::vector<float> left;
        for (Index q : asked_by.at(sources[s])) {
          left.assign(scores.begin(), scores.end());
          left[queries[q].second] = kExcluded;
          negatives[q] = sample_candidates(left, Random(seed, "pair scorer", q), config.negatives);
        }
      });

  std::vector<Pair> pairs;
  for (std::size_t q = 0; q < queries.size(); ++q) {
    pairs.push_back(queries[q]);
    for (const SampledCandidate& negative : negatives[q])
      pairs.push_back({queries[q].first, negative.id});
  }
  return fit_without_idle_signals(
      {features, values.of(pairs, features, context), std::move(negatives)}, config);
}

}  // namespace graphkeel

#include "methods/keel/predict/link_scorer.hpp"

#include <algorithm>
#include <map>

#include "analysis/conditional_logit.hpp"
#include "core/errors.hpp"
#include "core/text.hpp"
#include "rerank/history/history_features.hpp"

namespace graphkeel {
namespace {

bool is_met(Needs needs, const GraphData& graph) {
  if (needs == Needs::attributes) return graph.attributes.count() > 0;
  if (needs == Needs::dense_block) return graph.attributes.dense.width() > 0;
  return needs != Needs::an_older_model;
}

}  // namespace

std::vector<Id> link_features_for(const GraphData& graph,
                                  const std::vector<std::string>& left_out) {
  std::vector<std::string> names;
  std::vector<Id> features;
  for (const PairFeature& feature : pair_feature_table()) {
    if (feature.needs != Needs::an_older_model) names.emplace_back(feature.name);
    if (is_met(feature.needs, graph) && std::ranges::count(left_out, feature.name) == 0)
      features.push_back(find_pair_feature(feature.name));
  }
  for (const std::string& name : left_out) {
    if (std::ranges::count(names, name) > 0 || find_history_feature(name) != kNone) continue;
    fail<UsageError>(
        "There is no link feature '{}'. Choose from: {}; or those of the reranker, such as "
        "three_links.plain.",
        name, join(names));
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

  PairWeights weights = prior_link_weights(features);
  std::vector<std::vector<SampledCandidate>> negatives(queries.size());
  for_score_rows(
      sources, graph.size(),
      [&](auto block, View scores) { values.score_rows(block, {weights}, scores, context); },
      context,
      [&](Index s, std::span<float> scores) {
        exclude_known(graph, values.signals().paths.neighbours(), sources[s], scores);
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
  const Matrix rows = values.of(pairs, features, context);
  Index next = 0;
  const auto next_row = [&] { return std::span(rows.row(next++), features.size()); };
  ConditionalLogit choices(rows.cols());
  for (const auto& group : negatives) {
    choices.add_chosen(next_row());
    for (const SampledCandidate& negative : group)
      choices.add_other(next_row(), negative.stands_for);
  }

  std::vector<float> prior;
  for (Id feature : features) prior.push_back(weights[feature]);
  const std::vector<float> fitted = choices.fit(prior, config.l2);
  for (std::size_t k = 0; k < features.size(); ++k) weights[features[k]] = fitted[k];
  return weights;
}

}  // namespace graphkeel

#include "links/rerank/fit_link_scorer.hpp"

#include <algorithm>
#include <map>

#include "core/largeness.hpp"
#include "device/mpi/shared_work.hpp"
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

ScorerExamples::ScorerExamples(const GraphView& graph, const PairFeatures& values,
                               Array<Id> features, std::span<const Pair> held, std::uint64_t seed,
                               const Context& context, const LinkScorerConfig& config)
    : config_(config), features_(std::move(features)) {
  const Index affordable =
      std::clamp(config.max_scores / 2 / graph.size(), config.min_positives, config.max_positives);
  for (const auto [a, b] : held.first(std::min(std::ssize(held), affordable)))
    queries_.insert(queries_.end(), {{{a}, 1, {b}, {1}}, {{b}, 1, {a}, {1}}});
  // A hub asks many times, and is scored once.
  Array<Id> sources;
  std::map<Id, Array<Index>> asked_by;
  for (Index q = 0; q < std::ssize(queries_); ++q) {
    if (asked_by[queries_[q].query.node].empty()) sources.push_back(queries_[q].query.node);
    asked_by[queries_[q].query.node].push_back(q);
  }

  const bool with_paths = signals_needed_by(features_).paths;
  const Csr& known = with_paths ? values.signals().paths.neighbours() : graph.neighbours();
  const PairWeights weights = prior_link_weights(features_);
  const auto sample_for = [&](Share share) {
    const std::span<const Id> own = share.of(sources);
    std::vector<Array<SampledCandidate>> lists;
    Array<Index> starts;  // of each source's lists
    for (Id source : own) {
      starts.push_back(std::ssize(lists));
      lists.resize(lists.size() + asked_by.at(source).size());
    }
    for_score_rows(
        own, graph.size(),
        [&](auto block, View scores) { values.score_rows(block, {weights}, scores, context); },
        context,
        [&](Index s, std::span<float> scores) {
          exclude_known(graph, known, own[s], scores);
          Array<float> left;
          for (Index next = starts[s]; Index q : asked_by.at(own[s])) {
            left.assign(scores.begin(), scores.end());
            left[queries_[q].nodes[0]] = kExcluded;
            lists[next++] =
                sample_candidates(left, Random(seed, "pair scorer", q), config.negatives);
          }
        });
    return lists;
  };
  const auto negatives = share_lists<SampledCandidate>(context, std::ssize(sources), sample_for);
  for (auto list = negatives.begin(); Id source : sources) {
    for (Index q : asked_by.at(source)) {
      for (const auto [id, score, weight] : *list++) queries_[q].add(id, weight);
    }
  }

  values_ = values.of(pairs_of(queries_), features_, context);
}

ScorerExamples::Fit ScorerExamples::fit_with(std::span<const Id> chosen,
                                             const LinkFilter& tunes) const {
  Array<Index> columns;
  Array<float> prior;
  for (Id feature : chosen) {
    columns.push_back(std::ranges::find(features_, feature) - features_.begin());
    prior.push_back(pair_feature_table()[feature].prior);
  }
  Array<float> row(chosen.size());
  const auto row_at = [&](Index at) {
    std::ranges::transform(columns, row.begin(), [&](Index k) { return values_(at, k); });
    return std::span(row);
  };
  ConditionalLogit logit(std::ssize(chosen));
  double count = 0;
  for (Index q = 0, first = 0; q < std::ssize(queries_); first += queries_[q++].size()) {
    if (!tunes(queries_[q - q % 2].pair(0))) continue;
    ++count;
    logit.add_chosen(row_at(first));
    for (Index k = 1; k < queries_[q].size(); ++k)
      logit.add_other(row_at(first + k), queries_[q].weights[k]);
  }
  const Array<float> fitted = logit.fit(prior, config_.l2);
  Fit result{{}, config_.min_gain > 0 ? logit.loss(fitted) / std::max(count, 1.0) : 0};
  for (std::size_t k = 0; k < chosen.size(); ++k) result.weights[chosen[k]] = fitted[k];
  return result;
}

// Backward elimination, of the most expensive kind first.
PairWeights ScorerExamples::fit(const LinkFilter& tunes) const {
  Array<Id> kept = features_;
  Fit best = fit_with(kept, tunes);
  if (config_.min_gain == 0) return best.weights;
  for (const auto signal : {&SignalNeeds::paths, &SignalNeeds::spread, &SignalNeeds::attributes}) {
    Array<Id> fewer = kept;
    std::erase_if(fewer, [&](Id feature) { return signals_needed_by({&feature, 1}).*signal; });
    if (fewer.empty() || fewer.size() == kept.size()) continue;
    Fit without = fit_with(fewer, tunes);
    if (without.loss < best.loss + config_.min_gain)
      std::tie(best, kept) = std::pair(without, fewer);
  }
  return best.weights;
}

}  // namespace graphkeel

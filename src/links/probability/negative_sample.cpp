#include "links/probability/negative_sample.hpp"

#include <algorithm>

#include "graph/link_lists.hpp"
#include "graph/locality.hpp"
#include "links/rerank/reranker.hpp"

namespace graphkeel {

namespace {

/// For each source, scored candidates that stand for all that are not known.
std::vector<std::vector<SampledCandidate>> survey_rows(PairContext& model,
                                                       std::span<const Id> sources,
                                                       const NegativeSampleConfig& config) {
  const GraphData& graph = model.graph();
  const Allowed allowed = predictable_nodes(graph);
  if (const auto* reranker = model.predictor().as<Reranker>()) {
    return reranker->survey(sources, model.proposals(*reranker, sources, allowed),
                            {LinkEnd::source, model.known(), allowed}, model.context());
  }
  std::vector<std::vector<SampledCandidate>> rows(sources.size());
  const auto scorer = [&](std::span<const Id> block, View scores) {
    model.predictor().link_rows(block, 1, scores, model.context());
  };
  for_score_rows(
      sources, graph.size(), scorer, model.context(), [&](Index i, std::span<float> scores) {
        exclude_known(graph, model.known(), sources[i], scores);
        exclude_others(allowed, scores);
        rows[i] = sample_candidates(scores, Random(0, "pair survey", i), config.candidates);
        Ranking best;  // the hardest come first
        for (const SampledCandidate& each : rows[i]) best.push_back({each.id, each.score});
        model.offer(sources[i], best);
      });
  return rows;
}

}  // namespace

NegativeSampleConfig NegativeSampleConfig::at(Effort effort) {
  return effort == Effort::best
             ? NegativeSampleConfig{.min_reranked_sources = 4000, .max_reranked_sources = 4000}
             : NegativeSampleConfig();
}

NegativeSample::NegativeSample(PairContext& model, float threshold,
                               const NegativeSampleConfig& config) {
  const GraphData& graph = model.graph();
  const Csr& known = model.neighbours();
  const std::vector<std::uint8_t> exists = predictable_nodes(graph);
  Index wanted =
      std::clamp(config.max_scores / graph.size(), config.min_sources, config.max_sources);
  if (model.predictor().as<Reranker>() != nullptr) {  // which scores only a sample for each source
    const Index affordable = std::clamp(config.max_reranked_work / (graph.link_count() + 1),
                                        config.min_reranked_sources, config.max_reranked_sources);
    wanted = graph.timed() ? config.max_sources : std::min(wanted, affordable);
  }

  // The best pairs gather in dense spots, so sources are drawn partly by degree, and at even steps
  // through an order that keeps neighbours together. Too long a step would pass over whole spots.
  constexpr Index kMaxStep = 1000;
  std::vector<Id> sources;
  std::vector<double> chances;
  double due = 0.5;
  for (Id node : graph.size() > kMaxStep * wanted ? all_ids(graph.size()) : local_order(graph)) {
    const double share = (1.0 / graph.size() + static_cast<double>(known.count(node)) /
                                                   static_cast<double>(known.size())) /
                         2;
    const double chance =
        wanted >= graph.size() ? 1 : std::min(1.0, static_cast<double>(wanted) * share);
    if (!exists[node] || (due += chance) < 1) continue;
    due -= 1;
    sources.push_back(node);
    chances.push_back(chance);
  }

  const auto rows = survey_rows(model, sources, config);
  std::vector<ScoredPair> pairs;
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const SampledCandidate& each : rows[i]) {
      pairs.push_back({{sources[i], each.id}, each.score});
      weight.push_back(each.weight / chances[i] / model.times_met());
    }
  }
  features = model.features(pairs, threshold);
}

RankTable::RankTable(std::span<const float> values, std::span<const double> weight) {
  for (std::size_t k = 0; k < values.size(); ++k) samples_.push_back({values[k], weight[k]});
  std::ranges::stable_sort(samples_, std::greater(), &Sample::value);
  for (std::size_t k = 1; k < samples_.size(); ++k) samples_[k].rank += samples_[k - 1].rank;
}

double RankTable::pairs_in_best(Index count) const {
  return samples_[std::min(count, std::ssize(samples_)) - 1].rank;
}

float RankTable::value_at(double rank) const {
  const auto found = std::ranges::lower_bound(samples_, rank, {}, &Sample::rank);
  return (found == samples_.end() ? samples_.back() : *found).value;
}

double RankTable::rank_of(float value) const {
  const auto end = std::ranges::upper_bound(samples_, value, std::greater(), &Sample::value);
  return end == samples_.begin() ? 0 : end[-1].rank;
}

}  // namespace graphkeel

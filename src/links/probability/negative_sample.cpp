#include "links/probability/negative_sample.hpp"

#include <algorithm>

#include "device/mpi/shared_work.hpp"
#include "graph/link_lists.hpp"
#include "graph/locality.hpp"

namespace graphkeel {

std::vector<Array<SampledCandidate>> sample_targets(PairContext& model, std::span<const Id> sources,
                                                    const Allowed& allowed,
                                                    const CandidateSampling& config) {
  const GraphData& graph = model.graph();
  auto rows = share_lists<SampledCandidate>(model.context(), std::ssize(sources), [&](Share share) {
    const std::span<const Id> own = share.of(sources);
    std::vector<Array<SampledCandidate>> lists(own.size());
    for_score_rows(own, graph.size(), model.scorer().first_stage->row_scorer(model.context()),
                   model.context(), [&](Index i, std::span<float> scores) {
                     exclude_known(graph, model.known(), own[i], scores);
                     exclude_others(allowed, scores);
                     lists[i] = sample_candidates(scores, Random(0, "pair survey", own[i]), config);
                   });
    return lists;
  });
  for (std::size_t i = 0; i < rows.size() && !model.scorer().reranker; ++i) {
    Ranking best;  // the hardest come first
    for (const SampledCandidate& each : rows[i]) best.push_back({each.id, each.score});
    model.offer(sources[i], best);
  }
  return rows;
}

NegativeSampleConfig NegativeSampleConfig::at(Effort effort) {
  if (effort == Effort::quick) {
    return {.max_sources = 400,
            .min_reranked_sources = 400,
            .max_reranked_sources = 400,
            .min_sources = 50,
            .max_scores = 1'500'000,
            .candidates = {.hardest = 20, .per_band = 10}};
  }
  return effort == Effort::best
             ? NegativeSampleConfig{.min_reranked_sources = 4000, .max_reranked_sources = 4000}
             : NegativeSampleConfig();
}

NegativeSample::NegativeSample(PairContext& model, const NegativeSampleConfig& config) {
  const GraphData& graph = model.graph();
  const HubWeights& hubs = model.graph().hubs();
  const PatchedRows known = model.neighbours();
  const Array<std::uint8_t> exists = predictable_nodes(graph);
  Index wanted =
      std::clamp(config.max_scores / graph.size(), config.min_sources, config.max_sources);
  const Reranker* reranker = model.scorer().reranker.get();
  if (reranker != nullptr) {  // which scores only a sample for each source
    const Index affordable = std::clamp(config.max_reranked_work / (graph.link_count() + 1),
                                        config.min_reranked_sources, config.max_reranked_sources);
    wanted = graph.timed() ? config.max_sources : std::min(wanted, affordable);
  }

  // The best pairs gather in dense spots, so sources are drawn partly by degree, and at even steps
  // through an order that keeps neighbours together. Too long a step would pass over whole spots.
  constexpr Index kMaxStep = 1000;
  const auto degree_of = [&](Id node) {
    return hubs.of(node) * static_cast<double>(known.count(node));
  };
  double all_nodes = 0;
  double all_degrees = 0;
  for (Id node = 0; node < graph.size(); ++node) {
    all_nodes += hubs.of(node);
    all_degrees += degree_of(node);
  }
  Array<Id> sources;
  Array<double> chances;
  double due = 0.5;
  for (Id node : graph.size() > kMaxStep * wanted ? all_ids(graph.size())
                                                  : local_order(graph, model.context())) {
    const double share = (hubs.of(node) / all_nodes + degree_of(node) / all_degrees) / 2;
    const double chance =
        wanted >= graph.size() ? 1 : std::min(1.0, static_cast<double>(wanted) * share);
    if (!exists[node] || (due += chance) < 1) continue;
    due -= 1;
    sources.push_back(node);
    chances.push_back(chance);
  }

  const auto rows = reranker == nullptr
                        ? sample_targets(model, sources, exists, config.candidates)
                        : reranker->sample_negatives(sources, model.proposals(sources, exists),
                                                     {model.known(), exists}, model.context());
  for (std::size_t i = 0; i < rows.size(); ++i) {
    for (const SampledCandidate& each : rows[i]) {
      const Pair pair = {sources[i], each.id};
      pairs.push_back({pair, each.score});
      weights.push_back(hubs.of(pair) * each.weight / chances[i] / model.times_met());
    }
  }
}

}  // namespace graphkeel

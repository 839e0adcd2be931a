#include "links/probability/pair_context.hpp"

#include <algorithm>
#include <cmath>

#include "links/rerank/pair_search.hpp"

namespace graphkeel {
namespace {

/// A level hardly changes when one of the best is missed, so the search may be a rough one.
const LinkSearchConfig kLevelSearch{
    .max_exact_pairs = 20'000'000,
    .shortlist = 0,
    .index = {.max_exact_targets = 1024, .recall = 0.85, .max_probes = 8}};

bool is_small(const GraphData& graph) {
  return Index{graph.size()} * graph.size() <= kLevelSearch.max_exact_pairs;
}

}  // namespace

PairContext::PairContext(const PairScorer& scorer, const Context& context)
    : scorer_(scorer),
      graph_(*scorer.graph),
      context_(context),
      neighbours_(graph_.neighbours()),
      known_(graph_.timed() ? graph_.no_links() : graph_.known(LinkEnd::source)),
      levels_(graph_.size(), graph_.timed() ? 0 : std::nanf("")) {}

void PairContext::offer(Id node, const Ranking& best) {
  if (graph_.plain() && !scorer_.reranker) set_level(node, best);
}

void PairContext::set_level(Id node, const Ranking& best) {
  const auto counted = std::span(best).first(std::min(std::ssize(best), kBestScores));
  levels_[node] = 0;
  for (const Scored& link : counted)
    levels_[node] += link.score / static_cast<float>(counted.size());
}

std::vector<Ranking> PairContext::proposals(std::span<const Id> sources, const Allowed& allowed) {
  const LinkPredictor& first = *scorer_.first_stage;
  constexpr Index kCount = EmbeddedProposers::kUsualCount;
  if (graph_.timed() || !is_small(graph_))
    return scorer_.reranker->proposers(context_).propose(graph_, sources, LinkEnd::source, kCount,
                                                         allowed, context_);
  std::vector<Ranking> best =
      first.best_links(sources, kCount, {neighbours_, {}}, kLevelSearch, context_);
  for (std::size_t k = 0; k < sources.size(); ++k) set_level(sources[k], best[k]);
  return best;
}

Matrix PairContext::features(std::span<const ScoredPair> pairs, float threshold, Levels levels) {
  const auto level = [&](Id node) { return levels == Levels::none ? 0 : levels_[node]; };
  std::vector<Id> unknown;
  for (const ScoredPair& each : pairs) {
    for (Id end : {each.pair.first, each.pair.second}) {
      if (!std::isnan(level(end))) continue;
      levels_[end] = 0;
      unknown.push_back(end);
    }
  }
  if (!unknown.empty()) {
    std::ranges::sort(unknown);
    LinkSearchConfig search = kLevelSearch;
    if (levels == Levels::by_graph && !is_small(graph_)) search.max_exact_pairs = 0;
    const std::vector<Ranking> best =
        scorer_.first_stage->best_links(unknown, kBestScores, {neighbours_, {}}, search, context_);
    for (std::size_t k = 0; k < unknown.size(); ++k) set_level(unknown[k], best[k]);
  }

  Matrix values(std::ssize(pairs), std::ssize(kFeatures));
  context_.for_each(values.rows(), 4096, [&](Index p) {
    const auto [a, b] = pairs[p].pair;
    const auto [fewer, more] = std::minmax({neighbours_.count(a), neighbours_.count(b)});
    const float lower = std::log1p(static_cast<float>(fewer));
    const float higher = std::log1p(static_cast<float>(more));
    // Among the very best pairs, a reranker has already allowed for the levels.
    const float lead = std::clamp((pairs[p].score - threshold) / 4, 0.0F, 1.0F);
    const float row[] = {pairs[p].score,
                         std::max(pairs[p].score - threshold, 0.0F),
                         std::min(level(a), level(b)),
                         std::max(level(a), level(b)),
                         lower,
                         higher,
                         lower * higher,
                         (lower == 0 ? 1.0F : 0) + (higher == 0 ? 1.0F : 0),
                         lower == 0 ? pairs[p].score - threshold : 0,
                         lead * ((level(a) + level(b)) / 2 - threshold)};
    std::ranges::copy(row, values.row(p));
  });
  return values;
}

}  // namespace graphkeel

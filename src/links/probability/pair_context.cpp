#include "links/probability/pair_context.hpp"

#include <algorithm>
#include <cmath>

#include "device/mpi/shared_work.hpp"
#include "links/rerank/pair_search.hpp"

namespace graphkeel {
namespace {

/// A level hardly changes when one of the best is missed, so the search may be a rough one.
const LinkSearchConfig kLevelSearch{
    .max_exact_pairs = 20'000'000,
    .shortlist = 0,
    .index = {.max_exact_targets = 1024, .recall = 0.85, .max_probes = 8}};

bool is_small(const GraphView& graph) {
  return Index{graph.base().size()} * graph.base().size() <= kLevelSearch.max_exact_pairs;
}

}  // namespace

PairContext::PairContext(const PairScorer& scorer, const Context& context, const NodeLevels* kept)
    : scorer_(scorer),
      graph_(*scorer.graph),
      context_(context),
      neighbours_(graph_.neighbour_rows()),
      known_(graph_.timed() ? graph_.base().no_links() : graph_.known_rows(LinkEnd::source)),
      own_levels_(kept != nullptr || graph_.timed() ? 0 : graph_.base().size()),
      levels_(kept != nullptr ? *kept : own_levels_),
      is_kept_(kept != nullptr) {}

void PairContext::offer(Id node, const Ranking& best) {
  // A kept level must be the same whichever request found it, as it is where all pairs are scored.
  const bool is_alike = !is_kept_ || (is_small(graph_) && graph_.overlay() == nullptr);
  if (graph_.plain() && !scorer_.reranker && is_alike) set_level(node, best);
}

void PairContext::set_level(Id node, const Ranking& best) {
  const auto counted = std::span(best).first(std::min(std::ssize(best), kBestScores));
  float level = 0;
  for (const Scored& link : counted) level += link.score / static_cast<float>(counted.size());
  if (node < graph_.base().size()) return levels_.set(node, level);
  new_levels_[node] = level;
}

float PairContext::level_of(Id node) const {
  if (node < graph_.base().size()) return levels_.of(node);
  const auto found = new_levels_.find(node);
  return found == new_levels_.end() ? NAN : found->second;
}

void PairContext::find_levels(std::span<const Id> nodes, const LinkPredictor& predictor,
                              Levels levels) {
  if (nodes.empty()) return;
  LinkSearchConfig search = kLevelSearch;
  search.index.kept = is_kept_ && levels == Levels::by_graph;
  if (levels == Levels::by_graph && !is_small(graph_)) search.max_exact_pairs = 0;
  Allowed old;  // so that no new node counts for another
  if (predictor.graph().size() > graph_.base().size() + 1) {
    old.assign(graph_.base().size(), 1);
    old.resize(graph_.size());
  }
  const std::vector<Ranking> best = share_lists<
      Scored>(context_, std::ssize(nodes), [&](Share share) {
    return predictor.best_links(share.of(nodes), kBestScores, {neighbours_, old}, search, context_);
  });
  for (std::size_t k = 0; k < nodes.size(); ++k) set_level(nodes[k], best[k]);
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
  const bool has_levels = levels != Levels::none && !graph_.timed();
  const auto level = [&](Id node) { return has_levels ? level_of(node) : 0; };
  Array<Id> unknown;
  for (const ScoredPair& each : pairs) {
    for (Id end : {each.pair.first, each.pair.second}) {
      if (std::isnan(level(end))) unknown.push_back(end);
    }
  }
  std::ranges::sort(unknown);
  unknown.erase(std::unique(unknown.begin(), unknown.end()), unknown.end());
  const auto first_new = std::ranges::lower_bound(unknown, graph_.base().size());
  find_levels({unknown.begin(), first_new}, scorer_.first_stage->base(), levels);
  find_levels({first_new, unknown.end()}, *scorer_.first_stage, levels);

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

#include "model/ranking.hpp"

#include <algorithm>
#include <charconv>
#include <set>

#include "core/errors.hpp"

namespace graphkeel {
namespace {

std::vector<ScoredPair> flattened(std::span<const Id> sources,
                                  const std::vector<Ranking>& rankings) {
  std::vector<ScoredPair> pairs;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (const Scored& answer : rankings[i])
      pairs.push_back({{sources[i], answer.id}, answer.score});
  }
  return pairs;
}

std::vector<ScoredPair> best_distinct(std::vector<ScoredPair> pairs, Index count, bool unordered) {
  std::ranges::stable_sort(pairs, std::greater(), &ScoredPair::score);
  std::vector<ScoredPair> best;
  std::set<Pair> seen;
  for (auto next = pairs.begin(); next != pairs.end() && std::ssize(best) < count; ++next) {
    if (!unordered || seen.insert(ordered(next->pair)).second) best.push_back(*next);
  }
  return best;
}

/// Asks every source for a few answers, then for more only those whose last one made the cut.
std::vector<ScoredPair> best_overall(std::span<const Id> sources, Index count, const Ranker& ranker,
                                     bool unordered) {
  const Index few = std::min<Index>(count, 20);
  std::vector<Ranking> rankings = ranker(sources, few);
  std::vector<ScoredPair> best = best_distinct(flattened(sources, rankings), count, unordered);
  if (few == count || best.empty()) return best;

  const float cut = std::ssize(best) == count ? best.back().score : kExcluded;
  std::vector<Id> again;
  std::vector<std::size_t> positions;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (std::ssize(rankings[i]) < few || rankings[i].back().score < cut) continue;
    again.push_back(sources[i]);
    positions.push_back(i);
  }
  std::vector<Ranking> longer = ranker(again, count);
  for (std::size_t k = 0; k < again.size(); ++k) rankings[positions[k]] = std::move(longer[k]);
  return best_distinct(flattened(sources, rankings), count, unordered);
}

}  // namespace

void check_query(const Query& query) {
  if (query.top < 0 || query.per_node < 0)
    fail<UsageError>("--top and --per-node must be at least 1.");
  if (int{query.pairs.has_value()} + int{query.top > 0} + int{query.per_node > 0} != 1) {
    fail<UsageError>("Ask with one of --pairs, --top and --per-node.");
  }
  if (query.pairs && (query.node || query.candidates)) {
    fail<UsageError>("--pairs answers every row, so it takes neither --node nor --candidates.");
  }
  if (!(query.popularity >= 0 && query.popularity <= 10)) {
    fail<UsageError>("--popularity must be between 0 and 10, not {}.", query.popularity);
  }
}

Allowed allowed_by(const Query& query, const GraphData& graph, NameKind kind) {
  if (!query.candidates) return {};
  Allowed allowed(kind == NameKind::node ? graph.size() : graph.attributes.count());
  for (Id id : read_ids(*query.candidates, graph, kind)) allowed[id] = 1;
  return allowed;
}

void exclude_others(const Allowed& allowed, std::span<float> scores) {
  for (std::size_t i = 0; i < allowed.size(); ++i)
    scores[i] = allowed[i] != 0 ? scores[i] : kExcluded;
}

std::vector<Id> asked_nodes(const ModelData& model, const Query& query) {
  if (query.node) return {model.graph->nodes.require(*query.node, "node")};
  return all_ids(model.graph->size(), model.first_asked);
}

std::vector<ScoredPair> ranked_pairs(const ModelData& model, const Query& query,
                                     const Ranker& ranker, bool unordered) {
  const std::vector<Id> sources = asked_nodes(model, query);
  if (query.top > 0 && sources.size() > 1)
    return best_overall(sources, query.top, ranker, unordered);
  return flattened(sources, ranker(sources, std::max(query.top, query.per_node)));
}

Column id_column(std::string name, const Names& names, std::span<const ScoredPair> pairs,
                 Id Pair::*end) {
  std::vector<std::string> ids;
  ids.reserve(pairs.size());
  for (const ScoredPair& scored : pairs) ids.emplace_back(names[scored.pair.*end]);
  return {std::move(name), std::move(ids)};
}

Column score_column(std::string name, std::span<const ScoredPair> pairs) {
  std::vector<double> scores;
  scores.reserve(pairs.size());
  for (const ScoredPair& scored : pairs) scores.push_back(as_printed(scored.score));
  return {std::move(name), std::move(scores)};
}

double as_printed(float value) {
  char digits[32];
  double wide = value;
  std::from_chars(digits, std::to_chars(digits, std::end(digits), value).ptr, wide);
  return wide;
}

std::vector<Pair> pairs_of(std::span<const ScoredPair> scored) {
  std::vector<Pair> pairs(scored.size());
  std::ranges::transform(scored, pairs.begin(), &ScoredPair::pair);
  return pairs;
}

std::vector<ScoredPair> with_scores(std::span<const Pair> pairs, std::span<const float> scores) {
  std::vector<ScoredPair> scored(pairs.size());
  for (std::size_t p = 0; p < pairs.size(); ++p) scored[p] = {pairs[p], scores[p]};
  return scored;
}

}  // namespace graphkeel

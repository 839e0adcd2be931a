#include "learn/search/best_pairs.hpp"

#include <algorithm>
#include <set>

namespace graphkeel {
namespace {

Array<ScoredPair> best_distinct(Array<ScoredPair> pairs, Index count, bool unordered) {
  if (count > 0 && std::ssize(pairs) > 2 * count) {  // a pair comes at most twice
    Array<float> scores(pairs.size());
    std::ranges::transform(pairs, scores.begin(), &ScoredPair::score);
    std::ranges::nth_element(scores, scores.begin() + 2 * count, std::greater());
    std::erase_if(pairs, [&](const ScoredPair& each) { return each.score < scores[2 * count]; });
  }
  std::ranges::stable_sort(pairs, std::greater(), &ScoredPair::score);
  Array<ScoredPair> best;
  std::set<Pair> seen;
  for (auto next = pairs.begin(); next != pairs.end() && std::ssize(best) < count; ++next) {
    if (!unordered || seen.insert(ordered(next->pair)).second) best.push_back(*next);
  }
  return best;
}

}  // namespace

void exclude_others(const Allowed& allowed, std::span<float> scores) {
  for (std::size_t i = 0; i < allowed.size(); ++i)
    scores[i] = allowed[i] != 0 ? scores[i] : kExcluded;
}

Array<ScoredPair> flattened(std::span<const Id> sources, const std::vector<Ranking>& rankings) {
  std::size_t count = 0;
  for (const Ranking& ranking : rankings) count += ranking.size();
  Array<ScoredPair> pairs;
  pairs.reserve(count);
  for (std::size_t i = 0; i < sources.size(); ++i) {
    for (const Scored& answer : rankings[i])
      pairs.push_back({{sources[i], answer.id}, answer.score});
  }
  return pairs;
}

Array<ScoredPair> best_overall(std::span<const Id> sources, Index count, const Ranker& ranker,
                               bool unordered) {
  const Index few = std::min<Index>(count, 20);
  std::vector<Ranking> rankings = ranker(sources, few);
  Array<ScoredPair> best = best_distinct(flattened(sources, rankings), count, unordered);
  if (few == count || best.empty()) return best;

  const float cut = std::ssize(best) == count ? best.back().score : kExcluded;
  Array<Id> again;
  Array<std::size_t> positions;
  for (std::size_t i = 0; i < sources.size(); ++i) {
    if (std::ssize(rankings[i]) < few || rankings[i].back().score < cut) continue;
    again.push_back(sources[i]);
    positions.push_back(i);
  }
  std::vector<Ranking> longer = ranker(again, count);
  for (std::size_t k = 0; k < again.size(); ++k) rankings[positions[k]] = std::move(longer[k]);
  return best_distinct(flattened(sources, rankings), count, unordered);
}

Array<Pair> pairs_of(std::span<const ScoredPair> scored) {
  Array<Pair> pairs(scored.size());
  std::ranges::transform(scored, pairs.begin(), &ScoredPair::pair);
  return pairs;
}

Array<ScoredPair> with_scores(std::span<const Pair> pairs, std::span<const float> scores) {
  Array<ScoredPair> scored(pairs.size());
  for (std::size_t p = 0; p < pairs.size(); ++p) scored[p] = {pairs[p], scores[p]};
  return scored;
}

}  // namespace graphkeel

// The best pairs, whether the second of a pair is a node or an attribute.
#pragma once

#include <functional>

#include "learn/search/neighbours.hpp"

namespace graphkeel {

/// The `count` best answers for each of `sources`.
using Ranker = std::function<std::vector<Ranking>(std::span<const Id> sources, Index count)>;

/// For each node or attribute, whether it may be an answer. Empty allows all.
using Allowed = Array<std::uint8_t>;

/// Above this many pairs, a search uses an index instead of scoring them all.
constexpr Index kMaxExactPairs = 100'000'000;

struct ScoredPair {
  Pair pair;
  float score;
};

void exclude_others(const Allowed& allowed, std::span<float> scores);

/// The best pairs of all. It asks every source for a few, then for more only those whose last one
/// made the cut.
Array<ScoredPair> best_overall(std::span<const Id> sources, Index count, const Ranker& ranker,
                               bool unordered);

Array<ScoredPair> flattened(std::span<const Id> sources, const std::vector<Ranking>& rankings);

Array<Pair> pairs_of(std::span<const ScoredPair> scored);
Array<ScoredPair> with_scores(std::span<const Pair> pairs, std::span<const float> scores);

}  // namespace graphkeel

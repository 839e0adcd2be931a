#include "model/answers/ranking.hpp"

#include <algorithm>
#include <bit>
#include <charconv>

#include "core/blocks.hpp"

namespace graphkeel {

Array<ScoredPair> ranked_pairs(std::span<const Id> sources, const Request& request,
                               const Ranker& ranker, bool unordered) {
  if (sources.empty()) return {};
  if (request.is_overall()) return best_overall(sources, request.query.top, ranker, unordered);
  Array<Id> own(sources.begin(), sources.end());
  std::erase_if(own, [&](Id node) { return !request.part.has(node); });
  const Index block = lists_at_once(request.length(), std::ssize(sources));
  Array<ScoredPair> pairs;
  const auto end_of = [&](Index first) { return first + block; };
  for_blocks(std::ssize(own), end_of, [&](Index first, Index count) {
    const auto some = std::span(own).subspan(first, count);
    const Array<ScoredPair> found = flattened(some, ranker(some, request.length()));
    pairs.insert(pairs.end(), found.begin(), found.end());
  });
  return pairs;
}

std::vector<Ranking> without_excluded(Index queries, Index count,
                                      const std::function<Array<Id>(Id)>& excluded,
                                      const Ranker& search) {
  // Lengths go by powers of two, so that a batch needs few searches.
  std::map<Index, Array<Id>> by_spare;
  for (Id q = 0; q < queries; ++q) {
    const std::size_t spare = excluded(q).size();
    by_spare[spare == 0 ? 0 : static_cast<Index>(std::bit_ceil(spare))].push_back(q);
  }
  std::vector<Ranking> lists(queries);
  for (const auto& [spare, positions] : by_spare) {
    auto next = positions.begin();
    for (Ranking& list : search(positions, std::min<Index>(count, INT32_MAX) + spare)) {
      Array<Id> left_out = excluded(*next);
      std::ranges::sort(left_out);
      std::erase_if(list,
                    [&](Scored found) { return std::ranges::binary_search(left_out, found.id); });
      list.resize(std::min(std::ssize(list), count));
      lists[*next++] = std::move(list);
    }
  }
  return lists;
}

AnswerColumn id_column(std::string name, const Names& names, std::span<const ScoredPair> pairs,
                       Id Pair::*end) {
  Array<Id> ids;
  ids.reserve(pairs.size());
  for (const ScoredPair& scored : pairs) ids.push_back(scored.pair.*end);
  return {std::move(name), NamedCells{names, std::move(ids)}};
}

AnswerColumn score_column(std::string name, std::span<const ScoredPair> pairs) {
  Array<float> scores;
  scores.reserve(pairs.size());
  for (const ScoredPair& scored : pairs) scores.push_back(scored.score);
  return {std::move(name), std::move(scores)};
}

double as_printed(float value) {
  char digits[32];
  double wide = value;
  std::from_chars(digits, std::to_chars(digits, std::end(digits), value).ptr, wide);
  return wide;
}

}  // namespace graphkeel

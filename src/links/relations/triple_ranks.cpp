#include "links/relations/triple_ranks.hpp"

#include <bit>

#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

/// How many of a list's first answers to rescore: those up to the tenth wrong one, ties and all.
/// It is 0 if none of those is `right`, since their order then changes no rank.
Index rescored_head(const Ranking& list, std::span<const Id> right) {
  constexpr Index kWrong = 10;
  Index size = 0;
  Index wrong = 0;
  for (; size < std::ssize(list); ++size) {
    if (wrong >= kWrong && list[size].score < list[size - 1].score) break;
    if (!std::ranges::binary_search(right, list[size].id)) ++wrong;
  }
  return wrong == size ? 0 : size;
}

}  // namespace

void RankTally::add(double rank) { *this += {1, rank <= 10 ? 1 : 0, 1 / rank}; }

void RankTally::operator+=(const RankTally& more) {
  count += more.count;
  hits += more.hits;
  reciprocals += more.reciprocals;
}

std::map<Id, RankTally> filtered_ranks(const TriplePredictor& predictor, const GraphData& graph,
                                       const AnswerLists& hidden,
                                       std::span<const LinkQuery> queries, const AnswerRule& rule,
                                       const Context& context, const AnswerLists* also_true) {
  constexpr Index kWrong = 200;
  constexpr Index kFew = 16;
  std::map<Index, Array<LinkQuery>> by_length;
  for (const LinkQuery query : queries) {
    const std::size_t right = hidden.answers(query).size() +
                              (also_true != nullptr ? also_true->answers(query).size() : 0);
    by_length[kWrong + (right <= kFew ? kFew : static_cast<Index>(std::bit_ceil(4 * right)))]
        .push_back(query);
  }
  const std::vector<Array<Id>> types = nodes_by_type(graph);
  std::map<Id, RankTally> tallies;
  for (const auto& [length, asked] : by_length) {
    std::vector<Ranking> lists = predictor.search(asked, length, rule, context);
    Array<Answer> heads;
    Array<Index> starts = {0};
    for (std::size_t q = 0; q < asked.size(); ++q) {
      std::erase_if(lists[q], [&](Scored found) {
        return also_true != nullptr && also_true->has(asked[q], found.id) &&
               !hidden.has(asked[q], found.id);
      });
      for (Index k = 0, size = rescored_head(lists[q], hidden.answers(asked[q])); k < size; ++k)
        heads.push_back({asked[q], lists[q][k].id, lists[q][k].score});
      starts.push_back(std::ssize(heads));
    }
    predictor.rescore(heads, rule.popularity, context);
    for (std::size_t q = 0; q < asked.size(); ++q) {
      const Index head = starts[q + 1] - starts[q];
      Array<float> wrong[2];  // in the head, and after it
      Array<float> right[2];
      for (Index k = 0; k < std::ssize(lists[q]); ++k) {
        (hidden.has(asked[q], lists[q][k].id) ? right : wrong)[k < head ? 0 : 1].push_back(
            k < head ? heads[starts[q] + k].score : lists[q][k].score);
      }
      RankTally& tally = tallies[relation_in(asked[q].step)];
      for (float score : right[0]) tally.add(rank_among(score, wrong[0]));
      for (float score : right[1])
        tally.add(static_cast<double>(wrong[0].size()) + rank_among(score, wrong[1]));
      const std::size_t pool = types[type_after(graph.schema, asked[q].step)].size();
      for (auto k = right[0].size() + right[1].size(); k < hidden.answers(asked[q]).size(); ++k)
        tally.add(1 + static_cast<double>(wrong[0].size() + wrong[1].size() + pool) / 2);
    }
  }
  return tallies;
}

RankTally total_of(const std::map<Id, RankTally>& by_relation) {
  RankTally total;
  for (const auto& [relation, tally] : by_relation) total += tally;
  return total;
}

}  // namespace graphkeel

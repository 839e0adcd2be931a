#include "links/relations/triple_ranks.hpp"

#include <bit>

#include "learn/statistics/metrics.hpp"

namespace graphkeel {

void RankTally::add(double rank) { *this += {1, rank <= 10 ? 1 : 0, 1 / rank}; }

void RankTally::operator+=(const RankTally& more) {
  count += more.count;
  hits += more.hits;
  reciprocals += more.reciprocals;
}

std::map<Id, RankTally> filtered_ranks(const TriplePredictor& predictor, const GraphData& graph,
                                       const AnswerLists& hidden,
                                       std::span<const LinkQuery> questions, const AnswerRule& rule,
                                       const Context& context) {
  constexpr Index kWrong = 200;
  constexpr Index kFew = 16;
  std::map<Index, std::vector<LinkQuery>> by_length;
  for (const LinkQuery question : questions) {
    const Index right = std::ssize(hidden.answers(question));
    by_length[kWrong +
              (right <= kFew ? kFew : static_cast<Index>(std::bit_ceil(std::size_t(4 * right))))]
        .push_back(question);
  }
  const std::vector<std::vector<Id>> types = nodes_by_type(graph);
  std::map<Id, RankTally> tallies;
  for (const auto& [length, asked] : by_length) {
    const std::vector<Ranking> lists = predictor.search(asked, length, rule, context);
    for (std::size_t q = 0; q < asked.size(); ++q) {
      std::vector<float> wrong;
      std::vector<float> right;
      for (const auto [node, score] : lists[q])
        (hidden.has(asked[q], node) ? right : wrong).push_back(score);
      RankTally& tally = tallies[relation_in(asked[q].step)];
      for (float score : right) tally.add(rank_among(score, wrong));
      const std::size_t pool = types[type_after(graph.schema, asked[q].step)].size();
      for (std::size_t k = right.size(); k < hidden.answers(asked[q]).size(); ++k)
        tally.add(1 + static_cast<double>(wrong.size() + pool) / 2);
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

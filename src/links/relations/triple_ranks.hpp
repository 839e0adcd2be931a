// Filtered ranks: where a hidden answer stands among the nodes that make no true link.
#pragma once

#include "links/relations/triple_predictor.hpp"

namespace graphkeel {

struct RankTally {
  void add(double rank);
  void operator+=(const RankTally& more);

  double mrr() const { return reciprocals / static_cast<double>(count); }
  double hits_at_10() const { return static_cast<double>(hits) / static_cast<double>(count); }

  Index count = 0;
  Index hits = 0;
  double reciprocals = 0;
};

/// By relation, the ranks of the `hidden` answers to `queries`, in the lists that the predictor
/// gives. Ties share their mean rank. An answer beyond a list's 200 wrong ones ranks in the middle
/// of all the rest. The links of `also_true` that are not among `hidden` are passed over.
std::map<Id, RankTally> filtered_ranks(const TriplePredictor& predictor, const GraphData& graph,
                                       const AnswerLists& hidden,
                                       std::span<const LinkQuery> queries, const AnswerRule& rule,
                                       const Context& context,
                                       const AnswerLists* also_true = nullptr);

RankTally total_of(const std::map<Id, RankTally>& by_relation);

}  // namespace graphkeel

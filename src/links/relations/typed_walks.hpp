// What the walks from the node that asks say of each node that they reach.
#pragma once

#include "core/sparse_sums.hpp"
#include "learn/search/neighbours.hpp"
#include "links/relations/long_rules.hpp"
#include "links/relations/relation_rules.hpp"

namespace graphkeel {

/// It is all floats, and 0 for a node that no walk reaches.
struct Reach {
  // The steps that join the pair.
  float known;   ///< the one that is asked about
  float linked;  ///< how many others
  float best_rule;
  float worst_rule;  ///< 1 / its confidence
  float regression;
  // Walks of two steps, by the confidence of their rules.
  float best_path;
  float paths;
  float narrow_paths;  ///< each over the length of its second list
  // Walks of three steps, likewise.
  float best_long_rule;
  float long_rules;  ///< each times the chance that a random walk by its steps ends there
  // Walks of any steps, each over the degrees on its way.
  float two_links;
  float three_links;
  // The cosine of the two nodes' (step, neighbour) pairs.
  float alike;
  float rarely_alike;  ///< with more weight on rare pairs
  float alike_in_step;
  // Votes from the nodes that are most alike, in each of those senses.
  float votes;
  float rare_votes;
  float votes_in_step;
  float linked_votes;  ///< from its own neighbours, by how alike they are
};

/// One thread's, used again.
class TypedWalks {
 public:
  void start(const GraphData& graph, const AnswerLists& lists, const RelationRules& rules,
             const LongRules& long_rules, LinkQuery query);

  Reach to(Id node) const {
    Reach reach = sums_.of(node);
    reach.three_links = three_links_.of(node);
    return reach;
  }

  /// The `count` accepted nodes with the highest value(reach), if that is positive. The value
  /// cannot read `three_links`.
  template <class Value, class Accept>
  Ranking best(Index count, const Value& value, const Accept& accept) const {
    TopK top(count);
    sums_.for_each([&](Id node, const Reach& reach) {
      const float score = std::invoke(value, reach);
      if (score > 0 && top.would_keep(score) && accept(node)) top.offer(node, score);
    });
    return std::move(top).ranking();
  }

  /// Likewise by two_links + three_links.
  template <class Accept>
  Ranking best_by_links(Index count, const Accept& accept) const {
    TopK top(count);
    const auto offer = [&](Id node, float score) {
      if (score > 0 && top.would_keep(score) && accept(node)) top.offer(node, score);
    };
    sums_.for_each(
        [&](Id node, const Reach& reach) { offer(node, reach.two_links + three_links_.of(node)); });
    three_links_.for_each([&](Id node, float sum) {
      if (top.would_keep(sum) && !sums_.has(node)) offer(node, sum);
    });
    return std::move(top).ranking();
  }

 private:
  void add_pairs(const RelationRules& rules);
  void add_two_steps(const Schema& schema, const RelationRules& rules);
  void add_three_steps(const LongRules& rules);
  void add_three_links();
  template <class Alike>
  void add_votes(const Alike& alike, float Reach::*votes, float power);

  const AnswerLists* lists_ = nullptr;
  LinkQuery query_;
  SparseSums<Reach> sums_;
  SparseSums<float> three_links_;  // apart, since they reach many more nodes
  std::vector<float> confidence_;  // by the second step; all zero between uses
};

}  // namespace graphkeel

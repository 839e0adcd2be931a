// From the queries of one step to their candidates, and the features of those.
#pragma once

#include "links/relations/triple_features.hpp"
#include "links/relations/triple_predictor.hpp"
#include "links/rerank/shortlist.hpp"

namespace graphkeel {

class StepSearch {
 public:
  /// Unless it `proposes`, it has no pool and no shortlists. All must outlive it.
  StepSearch(const TripleFeatures& features, Step step, const AnswerRule& rule, bool proposes,
             const Context& context);

  /// The allowed nodes of the type that answers, the most popular first.
  std::span<const Id> pool() const { return pool_; }
  bool accepts(Id anchor, Id other) const;

  /// From an anchor's position and its shortlist, the candidates to describe. Any thread calls it.
  using Chooser = std::function<std::vector<Id>(Index, std::vector<Id>)>;
  /// Takes an anchor's position, the candidates of it and the next few, and a row for each of
  /// those.
  using Visitor = std::function<void(Index, std::span<const std::vector<Id>>, View)>;

  /// Shortlists have `listed` nodes, or all if there are no more. `features` are the columns.
  void describe(std::span<const Id> anchors, Index listed, std::span<const Id> features,
                const Chooser& choose, const Visitor& visit) const;

 private:
  /// log of the sum of exp(score) over a type's nodes, but for a query's known answers. A large
  /// type is sampled, always alike, so that a triple's score does not depend on what else is asked.
  float log_sum(Id anchor, std::span<float> negative_scores) const;
  std::vector<Id> shortlist(Id anchor, Index size, const TypedWalks& walks,
                            std::span<const float> scores) const;
  void add_history(std::span<const Id> anchors, std::span<const std::vector<Id>> lists,
                   std::span<const Id> features, View rows) const;

  const TripleFeatures& features_;
  Step step_;
  const AnswerRule& rule_;
  const Context& context_;
  Allowed allowed_;
  std::vector<Id> pool_;
  std::vector<Id> negatives_;  // ascending
  float each_negative_;        // the weight of one
  Matrix columns_;             // the vectors of the negatives, then of any other scanned nodes
  std::vector<Id> scanned_;    // the nodes of its last rows
  Csr known_;
  std::optional<Retriever> retriever_;  // of a relation that has history features
};

}  // namespace graphkeel

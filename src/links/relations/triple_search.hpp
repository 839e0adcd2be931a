#pragma once

#include <optional>

#include "links/relations/triple_features.hpp"
#include "links/stack/step_search.hpp"

namespace graphkeel {

/// The StepSearch of a graph with several relations.
class TripleSearch final : public StepSearch {
 public:
  /// `columns` are the features to describe. Unless it `proposes`, its pool is empty. All must
  /// outlive it.
  TripleSearch(const TripleFeatures& features, std::span<const Id> columns, Step step,
               const AnswerRule& rule, bool proposes, const Context& context);

  const CandidatePool& pool() const override { return pool_; }
  void describe(std::span<const Id> anchors, Index listed, const Chooser& choose,
                const Visitor& visit) const override;

 private:
  CandidatePool::KnownAnswers known_answers(bool include_known) const;
  /// log of the sum of exp(score) over a type's nodes, but for a query's known answers. A large
  /// type is sampled, always alike, so that a triple's score does not depend on what else is asked.
  float log_sum(Id anchor, std::span<float> negative_scores) const;
  /// `scores` are those of the scanned nodes.
  Array<Id> shortlist_of(Id anchor, Index size, const TypedWalks& walks,
                         std::span<const float> scores) const;
  void add_history(std::span<const Id> anchors, std::span<const Array<Id>> lists, View rows) const;

  const TripleFeatures& features_;
  std::span<const Id> columns_;
  Step step_;
  const Context& context_;
  const HistoryFeatures* history_;  // of the step's relation, or null
  Allowed allowed_;
  CandidatePool pool_;
  std::optional<CandidatePool> history_pool_;
  Array<Id> negatives_;  // ascending
  float each_negative_;  // the weight of one
  Matrix vectors_;       // of the negatives, then of any other scanned nodes
  Array<Id> scanned_;    // the nodes of its last rows
};

}  // namespace graphkeel

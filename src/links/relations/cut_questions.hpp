// The questions that the hidden links of one cut answer, and what is fitted on them.
#pragma once

#include "links/relations/fit_relation_stage.hpp"

namespace graphkeel {

class CutQuestions {
 public:
  /// All but `hidden` must outlive it. A head is named by its relation, or kNone.
  CutQuestions(const TripleFeatures& features, const RelationParts& parts,
               std::span<const Triple> hidden, Random random, const RelationFitConfig& config,
               const Context& context);

  /// The hidden links that the cut does not show too, as it does a repeated event.
  const AnswerLists& new_answers() const { return new_; }

  /// Some of the questions with new answers, which add_examples() then leaves out.
  std::vector<LinkQuery> set_aside();

  void add_examples(Id head, Index count, std::vector<RankingExample>& examples);

  /// A logistic regression over all of a head's questions, those without a hidden answer too. It
  /// also sets the `step_odds` of the head's steps.
  OddsTerms fit_odds(Id head, std::span<float> step_odds);

  /// Of the answers to `questions`, against random nodes in their place.
  Calibration fit_calibration(const RelationStage& stage, std::span<const LinkQuery> questions);

 private:
  /// Takes a question's position, its right answers' count, what each row stands for, and the rows.
  using Visitor = std::function<void(Index, Index, std::span<const double>, View)>;

  bool belongs(Step step, Id head) const;
  bool is_of_events(Step step) const;
  /// Those of the head that have an answer among `answers`.
  std::vector<LinkQuery> answered(const AnswerLists& answers, Id head) const;
  /// Describes each question's right answers, then a sample of its wrong ones.
  void describe(std::span<const LinkQuery> questions, Id head, bool with_known,
                const Visitor& visit);

  const TripleFeatures& features_;
  const GraphData& graph_;
  const RelationParts& parts_;
  Random random_;
  const RelationFitConfig& config_;
  const Context& context_;
  AnswerLists all_;
  AnswerLists new_;
  Allowed exists_;
  std::vector<LinkQuery> aside_;  // ascending
};

}  // namespace graphkeel

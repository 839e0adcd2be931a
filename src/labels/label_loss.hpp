// What a kind of label means for the head: its scores, its loss and its answers.
#pragma once

#include "graph/graph_data.hpp"
#include "learn/stack/objective.hpp"

namespace graphkeel {

/// Scores have a column for each output: a label, the second of two classes, or the quantity. A
/// member's score is what it adds to that of the prior, so 0 says nothing.
class LabelLoss : public Objective {
 public:
  /// Whether margins are log odds; otherwise they are the values themselves.
  virtual bool logistic() const = 0;
  virtual float score_of(float margin) const = 0;

  /// nodes x labels, or the scores themselves for a quantity.
  virtual Matrix answers(Matrix scores) const = 0;
  /// The way back.
  virtual Matrix scores(ConstView answers) const = 0;

  /// The answers of a model as a member's scores.
  Matrix scores_over(ConstView answers, std::span<const float> prior) const;
  /// The margin that gives this mean.
  float margin_of(float mean) const;
  /// For a least-squares prediction less the prior, the score after one Newton step.
  float linear_score(float centred, float prior) const;
  float prior_score(float prior) const { return score_of(margin_of(prior)); }
};

const LabelLoss& loss_for(const GraphData& graph);

/// Two classes share one output, that of the second.
inline bool has_two_classes(const Labels& labels) { return !labels.multi && labels.count() == 2; }

}  // namespace graphkeel

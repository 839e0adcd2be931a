#include "learn/training/validation.hpp"

#include "learn/nn/target_objective.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {

double link_auc(const Predictor& predictor, const LabelledPairs& cases, const Context& context) {
  return auc(predictor.link_scores(cases.positives, 1, context),
             predictor.link_scores(cases.negatives, 1, context));
}

double held_label_accuracy(ConstView probabilities, const Fold& fold) {
  const HeldLabels& held = fold.held.labels;
  const TargetObjective& objective = objective_for(fold.graph->labels);
  return objective.default_metric().of(held.truth, objective.answers(probabilities, held.nodes));
}

Scores validation_scores(const Predictor& predictor, const Fold& fold, const Context& context) {
  const ValidationSet& held = fold.held;
  Scores scores;
  if (!held.links.empty()) scores["links"] = link_auc(predictor, held.links, context);
  if (!held.attributes.empty()) {
    scores["attributes"] = auc(predictor.attribute_scores(held.attributes.positives, context),
                               predictor.attribute_scores(held.attributes.negatives, context));
  }
  if (!held.labels.nodes.empty()) {
    scores["labels"] = held_label_accuracy(predictor.label_probabilities(context), fold);
  }
  return scores;
}

}  // namespace graphkeel

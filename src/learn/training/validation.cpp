#include "learn/training/validation.hpp"

#include "learn/nn/target_objective.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {

double link_auc(const LinkPredictor& predictor, const LabelledPairs& cases,
                const Context& context) {
  return auc(predictor.link_scores(cases.positives, 1, context),
             predictor.link_scores(cases.negatives, 1, context));
}

double held_label_accuracy(ConstView probabilities, const Fold& fold) {
  const HeldLabels& held = fold.held.labels;
  const TargetObjective& objective = objective_for(fold.graph->labels);
  return objective.default_metric().of(held.truth, objective.answers(probabilities, held.nodes));
}

}  // namespace graphkeel

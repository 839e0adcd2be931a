#include "model/label_fitting.hpp"

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "labels/fit_label_stage.hpp"
#include "labels/label_scores.hpp"
#include "learn/nn/target_objective.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

constexpr const char* kStageWeights = "label_stage_weights";

HeldAnswers first_stage_answers(const ModelData& model, const GraphData& known,
                                const Tensors& results, const Context& context) {
  if (known.has_quantity()) return {};
  // The `val` labels were never trained on, so the finished model can answer.
  if (std::vector<Id> nodes = labelled_nodes(known, SplitPart::val); !nodes.empty()) {
    Matrix answers = gather_rows(model.predictor->label_probabilities(context), nodes);
    return {std::move(nodes), std::move(answers)};
  }
  if (!results.has("held_labels/nodes")) return {};
  std::vector<Id> nodes = results.vector<Id>("held_labels/nodes");
  if (std::ranges::any_of(nodes, [&](Id node) { return node < 0 || node >= known.size(); }))
    fail("The tensor 'held_labels/nodes' is out of range.");
  Matrix answers(results.matrix("held_labels/answers", std::ssize(nodes), known.labels.count()));
  return {std::move(nodes), std::move(answers)};
}

void score_classes(const Labels& labels, const HeldAnswers& held, Tensors& results) {
  constexpr Index kCurvePoints = 50;
  const Csr truth = labels.of_node.rows_at(held.nodes);
  const TargetObjective& objective = objective_for(labels);
  const Csr answers = objective.answers(held.answers, all_ids(truth.rows()));
  results.set("score/labels", std::vector{objective.default_metric().of(truth, answers)});

  const Id rare = rare_label(labels);
  if (rare == kNone) return;
  const Matrix by_label = transposed(held.answers);
  const RankedLabel ranked(truth, rare, {by_label.row(rare), held.nodes.size()});
  // One or two cases of the least of many classes would show only luck.
  if (!ranked.can_be_scored() || (labels.count() > 2 && ranked.positives.size() < 3)) return;
  const auto scores = ranked.scores();
  results.set_text("labels/rare", std::string(labels.names[rare]));
  results.set("labels/rare_counts", std::vector{std::ssize(ranked.positives), ranked.top()});
  results.set("labels/rare_scores", std::vector(scores.begin(), scores.end()));
  results.set("labels/curve", ranked.precision_recall(kCurvePoints));
}

void score_quantity(const GraphData& graph, const GraphData& known, const HeldAnswers& held,
                    Tensors& results) {
  constexpr Index kPoints = 400;
  const std::vector<float> truth = picked(known.quantity, held.nodes);
  const QuantityScores scores(truth, held.answers);
  results.set("score/labels", std::vector{scores.r2});
  results.set("labels/mean_error", std::vector{scores.mean_error});
  for (const auto& [name, guess] : quantity_baselines(graph)) {
    results.set("baseline/labels/" + name,
                std::vector{QuantityScores(truth, gather_rows(guess, held.nodes)).r2});
  }
  Random random(0, "shown predictions");
  const std::vector<Id> shown = sample(all_ids(std::ssize(truth)), kPoints, random);
  Matrix points(std::ssize(shown), 2);
  for (Index k = 0; k < points.rows(); ++k) {
    points(k, 0) = truth[shown[k]];
    points(k, 1) = held.answers(shown[k], 0);
  }
  results.set("labels/points", std::move(points));
}

}  // namespace

Tensors stage_weights_of(const ModelData& model) {
  Tensors weights;
  if (model.tensors.has(kStageWeights))
    weights.set(kStageWeights, model.tensors.vector<float>(kStageWeights, 3));
  return weights;
}

Tensors held_label_answers(const Predictor& predictor, const ValidationSet& held,
                           const Context& context) {
  Tensors results;
  if (held.labels.nodes.empty()) return results;
  results.set("held_labels/nodes", held.labels.nodes);
  results.set("held_labels/answers",
              gather_rows(predictor.label_probabilities(context), held.labels.nodes));
  return results;
}

void finish_labels(ModelData& model, const GraphData& known, const LabelFitPlan& plan,
                   Tensors& results, const Context& context) {
  if (labelled_nodes(known).empty()) return;
  HeldAnswers held = first_stage_answers(model, known, results, context.silent());
  if (plan.second_stage || known.has_quantity()) {
    std::optional<StageWeights> inherited;
    if (results.has(kStageWeights)) {
      const auto saved = results.span<float>(kStageWeights, 3);
      inherited = {saved[0], saved[1], saved[2]};
    }
    FittedLabelStage fitted = fit_label_stage(
        {*model.graph, known, *model.predictor, held, inherited, plan.seed, plan.spare_bytes},
        context.silent(), LabelStageConfig::at(plan.effort));
    if (!fitted.obstacle.empty()) context.note(fitted.obstacle);
    if (const auto& weights = fitted.weights) {
      model.tensors.set(kStageWeights,
                        std::vector{weights->first, weights->second, weights->shares});
      results.set("labels/blend/first_stage", std::vector{weights->first});
    }
    if (fitted.stage) {
      for (Index m = 0; m < kFirstStage; ++m)
        results.set(fmt::format("labels/blend/{}", kMemberNames[m]),
                    std::vector{fitted.stage->weights[m]});
      model.label_stage = std::make_shared<const LabelStage>(*std::move(fitted.stage));
      held = std::move(fitted.held);
    }
  }
  if (held.nodes.empty()) return;
  results.set("cases/labels", std::vector{std::ssize(held.nodes)});
  if (known.has_quantity()) {
    score_quantity(*model.graph, known, held, results);
  } else {
    score_classes(known.labels, held, results);
  }
}

}  // namespace graphkeel

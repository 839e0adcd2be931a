#include "model/label_fitting.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "embed/keel/predict/label_ensemble.hpp"
#include "labels/fit_label_head.hpp"
#include "labels/label_scores.hpp"
#include "learn/nn/target_objective.hpp"

namespace graphkeel {
namespace {

constexpr const char* kHeldLabels = "held_labels/";
constexpr const char* kFirstStageFit = "label_first_stage/";
constexpr const char* kUnlabelledVal = "unlabelled_val_nodes";

/// The tensors of FirstStageAnswers, for as many of `nodes` as may tune.
Tensors answers_about(const FittedPredictor& predictor, Array<Id> nodes, const Context& context) {
  const GraphData& graph = predictor.graph();
  Random random(0, "held labels");
  nodes = sample(std::move(nodes), LabelSplitConfig::max_tune(graph.labels.count()), random);
  Tensors held;
  held.set("answers", gather_rows(predictor.label_probabilities(context), nodes));
  const auto set_if_any = [&](const char* name, Matrix values) {
    if (values.rows() > 0) held.set(name, std::move(values));
  };
  set_if_any("components", predictor.label_components(nodes, context));
  if (graph.attributes.count() > 0)
    set_if_any("cold", predictor.cold_label_probabilities(nodes, context));
  held.set("nodes", std::move(nodes));
  return held;
}

/// `held` must outlive them.
FirstStageAnswers answers_in(const Tensors& held, const GraphData& known) {
  if (!held.has("nodes")) return {};
  FirstStageAnswers first{held.vector<Id>("nodes")};
  const auto is_labelled = [&](Id node) {
    return node >= 0 && node < known.size() && known.has_label(node);
  };
  if (!std::ranges::all_of(first.nodes, is_labelled))
    fail("The tensor 'held_labels/nodes' is out of range.");
  const Index count = std::ssize(first.nodes);
  const Index labels = known.labels.count();
  first.answers = held.matrix("answers", count, labels);
  if (held.has("components"))
    first.components = held.matrix("components", count * labels, LabelEnsemble::kMixSize);
  if (held.has("cold")) first.cold = held.matrix("cold", count, labels);
  return first;
}

std::optional<FirstStageFit> inherited_fit(const Tensors& snapshots, const std::string& name) {
  if (!snapshots.has(kFirstStageFit + name)) return {};
  const auto saved = snapshots.span<float>(kFirstStageFit + name, 3);
  return FirstStageFit{saved[0], saved[1], saved[2]};
}

void save_fit(const Stack& stack, const std::string& name, Tensors& tensors) {
  if (const auto& fit = stack.first_stage_alone)
    tensors.set(kFirstStageFit + name, Array{fit->weight, fit->base, fit->gain});
}

std::map<std::string, float> blend_of(const Stack& stack) {
  std::map<std::string, float> blend = {{"first_stage", stack.first_stage}};
  for (std::size_t m = 0; m < stack.members.size(); ++m) {
    if (stack.members[m] != 0) blend[member_types()[m].name] = stack.members[m];
  }
  return blend;
}

void score_classes(const Labels& labels, const HeldAnswers& held, FitScores& scores) {
  constexpr Index kCurvePoints = 50;
  const Csr truth = labels.of_node.rows_at(held.nodes);
  const TargetObjective& objective = objective_for(labels);
  const Csr answers = objective.answers(held.answers(), all_ids(truth.rows()));
  scores.tasks[ScoredTask::labels] = {truth.rows(), objective.default_metric().of(truth, answers)};

  const Id rare = rare_label(labels);
  if (rare == kNone) return;
  const RankedLabel ranked(truth, rare, held.ranking_scores(rare));
  // One or two cases of the least of many classes would show only luck.
  if (!ranked.can_be_scored() || (labels.count() > 2 && ranked.positives.size() < 3)) return;
  const auto [area, average, top] = ranked.scores();
  scores.rare = {std::string(labels.names[rare]),
                 std::ssize(ranked.positives),
                 ranked.top(),
                 area,
                 average,
                 top,
                 {}};
  const Matrix curve = ranked.precision_recall(kCurvePoints);
  for (Index k = 0; k < curve.rows(); ++k) scores.rare->curve.push_back({curve(k, 0), curve(k, 1)});
}

/// The baselines see the values that the head trained on before it was scored.
void score_quantity(GraphData trained, const GraphData& known, const HeldAnswers& held,
                    FitScores& scores) {
  constexpr Index kPoints = 400;
  for (Id node : held.nodes) trained.quantity[node] = NAN;
  const std::map<std::string, Matrix> baselines = quantity_baselines(trained);
  const double mean = baselines.at("mean")(0, 0);
  const Array<float> truth = picked(known.quantity, held.nodes);
  const Matrix answers = held.answers();
  const QuantityScores own(truth, answers, mean);
  scores.tasks[ScoredTask::labels] = {std::ssize(truth), own.r2};
  for (const auto& [name, guess] : baselines)
    scores.baselines[ScoredTask::labels][name] =
        QuantityScores(truth, gather_rows(guess, held.nodes), mean).r2;
  Random random(0, "shown predictions");
  const Array<Id> shown = sample(all_ids(std::ssize(truth)), kPoints, random);
  Points points;
  for (Id i : shown) points.push_back({truth[i], answers(i, 0)});
  scores.quantity = {own.mean_error, std::move(points)};
}

}  // namespace

Tensors stage_weights_of(const ModelData& model) {
  Tensors fits;
  fits.merge(model.tensors.under(kFirstStageFit), kFirstStageFit);
  return fits;
}

Tensors held_label_answers(const FittedPredictor& predictor, const ValidationSet& held,
                           const Context& context) {
  Tensors snapshots;
  const Array<Id>& nodes = held.labels.nodes;
  const Array<SplitPart>& split = predictor.graph().split;
  // The `val` labels are never trained on, so the finished model answers about those.
  if (!nodes.empty() && (split.empty() || split[nodes[0]] != SplitPart::val))
    snapshots.merge(answers_about(predictor, nodes, context), kHeldLabels);
  return snapshots;
}

Array<bool> known_labels(const ModelData& model) {
  const GraphData& graph = *model.graph;
  Array<bool> known(graph.size());
  for (Id node = 0; node < graph.size(); ++node)
    known[node] =
        graph.has_label(node) || (!graph.split.empty() && graph.split[node] == SplitPart::val);
  if (!model.tensors.has(kUnlabelledVal)) return known;
  for (Id node : model.tensors.span<Id>(kUnlabelledVal)) {
    if (node < 0 || node >= graph.size()) fail("The tensor '{}' is out of range.", kUnlabelledVal);
    known[node] = false;
  }
  return known;
}

void finish_labels(ModelData& model, const GraphData& known, const LabelFitPlan& plan,
                   const Tensors& snapshots, FitScores& scores, const Context& context) {
  if (labelled_nodes(known).empty()) return;
  Array<Id> open = all_ids(std::ssize(known.split));
  std::erase_if(
      open, [&](Id node) { return known.split[node] != SplitPart::val || known.has_label(node); });
  if (!open.empty()) model.tensors.set(kUnlabelledVal, std::move(open));

  const FittedPredictor& first_stage = *model.predictor;
  const Array<Id> val = labelled_nodes(known, SplitPart::val);
  const Tensors answers = val.empty() || known.has_quantity()
                              ? snapshots.under(kHeldLabels)
                              : answers_about(first_stage, val, context.silent());
  FittedLabelHead fitted =
      fit_label_head({*model.graph, known, first_stage, answers_in(answers, known),
                      inherited_fit(snapshots, "linked"), inherited_fit(snapshots, "unlinked"),
                      plan.second_stage, plan.seed, plan.spare_bytes, plan.network},
                     context.silent(), LabelHeadConfig::at(plan.effort));
  if (!fitted.obstacle.empty()) context.note(fitted.obstacle);
  if (fitted.tried_members) scores.label_blend = blend_of(fitted.head.weights);
  save_fit(fitted.head.weights, "linked", model.tensors);
  save_fit(fitted.head.cold_weights, "unlinked", model.tensors);
  model.labels = std::make_shared<const LabelHead>(std::move(fitted.head));

  const HeldAnswers& held = fitted.held;
  if (held.nodes.empty()) return;
  if (known.has_quantity()) {
    score_quantity(*model.graph, known, held, scores);
  } else {
    score_classes(known.labels, held, scores);
  }
}

}  // namespace graphkeel

#include "model/fit_scores.hpp"

#include <optional>

#include "labels/label_scores.hpp"
#include "learn/statistics/metrics.hpp"
#include "links/baselines/popularity.hpp"
#include "links/baselines/untrained.hpp"
#include "links/link_test.hpp"

namespace graphkeel {
namespace {

constexpr TaskNames kTaskNames[] = {{"links", "AUC"},      {"typed_links", "MRR"},
                                    {"lists", "NDCG@20"},  {"repeat_lists", "NDCG@20"},
                                    {"attributes", "AUC"}, {"labels", "accuracy"}};

Array<float> as_tensor(const Calibration& calibration) {
  return {calibration.slope, calibration.intercept};
}

Calibration calibration_in(const Tensors& snapshots, const std::string& name) {
  if (!snapshots.has(name)) return {};
  const auto values = snapshots.span<float>(name, 2);
  return {values[0], values[1]};
}

}  // namespace

TaskNames names_of(ScoredTask task) { return kTaskNames[static_cast<int>(task)]; }

std::vector<ScoredTask> scored_tasks() {
  std::vector<ScoredTask> tasks;
  for (std::size_t k = 0; k < std::size(kTaskNames); ++k)
    tasks.push_back(static_cast<ScoredTask>(k));
  return tasks;
}

void score_baselines(const Fold& fold, std::vector<TestHalf> halves, Effort effort,
                     const Context& context, BaselineScores& scores) {
  constexpr Index kMaxFloats = 6'000'000;  // no more memory than training took
  const ValidationSet& held = fold.held;
  std::optional<LinkTest> test;
  if (!held.links.empty()) test.emplace(fold, std::move(halves));
  const auto score_links = [&](const std::string& name, const LinkPredictor& predictor,
                               bool with_lists) {
    const Array<float> positives = predictor.link_scores(held.links.positives, 1, context);
    const Array<float> negatives = predictor.link_scores(held.links.negatives, 1, context);
    const LinkTest::Entrant entrant = {with_lists ? &predictor : nullptr, positives, negatives};
    for (const auto& [task, score] : test->scores({&entrant, 1}, context))
      scores[task][name] = score.value;
  };
  for (const auto& [name, predictor] : untrained_baselines(fold.graph, kMaxFloats)) {
    if (effort == Effort::quick && name == "propagated") continue;
    if (!held.attributes.empty()) {
      scores[ScoredTask::attributes][name] =
          auc(predictor->attribute_scores(held.attributes.positives, context),
              predictor->attribute_scores(held.attributes.negatives, context));
    }
    if (!held.labels.nodes.empty())
      scores[ScoredTask::labels][name] =
          held_label_accuracy(predictor->label_probabilities(context), fold);
    if (test) score_links(name, *predictor, false);
  }
  if (!held.labels.nodes.empty())
    scores[ScoredTask::labels]["majority"] =
        held_label_accuracy(majority_answers(*fold.graph), fold);
  if (!test) return;
  for (const auto& [name, predictor] : popularity_baselines(fold.graph))
    score_links(name, *predictor, true);
}

Tensors attribute_snapshot(const Predictor& predictor, const LabelledPairs& test,
                           const Context& context) {
  const Array<float> positives = predictor.attribute_scores(test.positives, context);
  const Array<float> negatives = predictor.attribute_scores(test.negatives, context);
  Tensors snapshot;
  snapshot.set("cases/attributes", Array{std::ssize(positives)});
  snapshot.set("score/attributes", Array{auc(positives, negatives)});
  snapshot.set("calibration/attributes", as_tensor(Calibration::fit(positives, negatives)));
  return snapshot;
}

Tensors calibration_snapshot(const ModelData& model) {
  Tensors snapshot;
  snapshot.set("calibration/links", as_tensor(model.pairs.platt));
  snapshot.set("calibration/attributes", as_tensor(model.attributes));
  snapshot.merge(model.pairs.rate.tensors(), kLinkRate);
  return snapshot;
}

FitScores open_snapshots(const Tensors& snapshots, ModelData& model) {
  model.pairs.platt = calibration_in(snapshots, "calibration/links");
  model.pairs.rate = LinkRate(snapshots.under(kLinkRate));
  model.attributes = calibration_in(snapshots, "calibration/attributes");
  FitScores scores;
  scores.has_inherited_calibration = snapshots.has("calibration/links");
  for (const ScoredTask task : scored_tasks()) {
    const std::string name = names_of(task).task;
    if (!snapshots.has("score/" + name)) continue;
    scores.tasks[task] = {snapshots.span<Index>("cases/" + name, 1)[0],
                          snapshots.span<double>("score/" + name, 1)[0]};
  }
  return scores;
}

}  // namespace graphkeel

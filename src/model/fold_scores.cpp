#include "model/fold_scores.hpp"

#include "core/errors.hpp"
#include "labels/label_scores.hpp"
#include "learn/statistics/metrics.hpp"
#include "links/baselines/popularity.hpp"

namespace graphkeel {
namespace {

Calibration get_calibration(const Tensors& results, const std::string& task) {
  if (!results.has("calibration/" + task)) return {};
  const auto values = results.span<float>("calibration/" + task, 2);
  return {values[0], values[1]};
}

}  // namespace

void put_score(Tensors& results, const std::string& task, TaskScore score) {
  results.set("cases/" + task, std::vector{score.cases});
  results.set("score/" + task, std::vector{score.value});
}

void put_calibration(Tensors& results, const std::string& task, const Calibration& calibration) {
  results.set("calibration/" + task, std::vector{calibration.slope, calibration.intercept});
}

Tensors attribute_results(const Predictor& predictor, const LabelledPairs& test,
                          const Context& context) {
  const std::vector<float> positives = predictor.attribute_scores(test.positives, context);
  const std::vector<float> negatives = predictor.attribute_scores(test.negatives, context);
  Tensors results;
  put_score(results, "attributes", {std::ssize(positives), auc(positives, negatives)});
  put_calibration(results, "attributes", Calibration::fit(positives, negatives));
  return results;
}

Tensors baseline_scores(const Fold& fold, std::vector<TestHalf> halves, Effort effort,
                        const Context& context) {
  constexpr Index kMaxFloats = 6'000'000;  // no more memory than training took
  Tensors results;
  const auto put = [&](const std::string& task, const std::string& name, double score) {
    results.set(fmt::format("baseline/{}/{}", task, name), std::vector{score});
  };
  const LabelledPairs& links = fold.held.links;
  std::optional<LinkTest> test;
  if (!links.empty()) test.emplace(fold, std::move(halves));
  const auto score_links = [&](const Baseline& baseline, bool with_lists) {
    const std::vector<float> positives =
        baseline.predictor->link_scores(links.positives, 1, context);
    const std::vector<float> negatives =
        baseline.predictor->link_scores(links.negatives, 1, context);
    const LinkTest::Entrant entrant = {with_lists ? baseline.predictor.get() : nullptr, positives,
                                       negatives};
    for (const auto& [task, score] : test.value().scores({&entrant, 1}, context))
      put(task, baseline.name, score.value);
  };

  Fold others = fold;
  others.held.links = {};
  for (const Baseline& baseline : untrained_baselines(fold.graph, kMaxFloats)) {
    if (effort == Effort::quick && baseline.name == "propagated") continue;
    for (const auto& [task, score] : validation_scores(*baseline.predictor, others, context))
      put(task, baseline.name, score);
    if (test) score_links(baseline, false);
  }
  if (!fold.held.labels.nodes.empty())
    put("labels", "majority", held_label_accuracy(majority_answers(*fold.graph), fold));
  if (!test) return results;
  for (const Baseline& baseline : popularity_baselines(fold.graph)) score_links(baseline, true);
  return results;
}

Tensors calibrations_of(const ModelData& model) {
  Tensors results;
  put_calibration(results, "links", model.links);
  put_calibration(results, "attributes", model.attributes);
  results.merge(model.link_rate.tensors(), kLinkRate);
  return results;
}

void set_calibrations(ModelData& model, const Tensors& results) {
  model.links = get_calibration(results, "links");
  model.attributes = get_calibration(results, "attributes");
  model.link_rate = LinkRate(results.under(kLinkRate));
}

}  // namespace graphkeel

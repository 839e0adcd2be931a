#include "model/calibrating.hpp"

#include "core/errors.hpp"
#include "graph/link_lists.hpp"
#include "labels/label_scores.hpp"
#include "learn/statistics/metrics.hpp"
#include "links/baselines/popularity.hpp"
#include "links/rerank/list_metrics.hpp"

namespace graphkeel {
namespace {

void put_calibration(Tensors& results, const std::string& task, const Calibration& calibration) {
  results.set("calibration/" + task, std::vector{calibration.slope, calibration.intercept});
}

Calibration get_calibration(const Tensors& results, const std::string& task) {
  if (!results.has("calibration/" + task)) return {};
  const auto values = results.span<float>("calibration/" + task, 2);
  return {values[0], values[1]};
}

/// Where links have a source or a time, each node's list of answers is what counts: "lists" of new
/// links, and "repeat_lists", in which known ones count too.
std::map<std::string, ListTest> list_tests(const Stage& stage) {
  constexpr Index kMaxQueries = 1000;
  const GraphData& graph = *stage.graph;
  std::map<std::string, ListTest> tests;
  if (stage.held.links.empty() || (!graph.oriented() && !graph.timed())) return tests;
  const LinkSplit held = stage.held_links();
  if (!held.pairs.empty())
    tests.try_emplace("lists", graph, held.pairs, known_links(graph, LinkEnd::source), kMaxQueries);
  if (!held.repeats.empty())
    tests.try_emplace("repeat_lists", graph, held.all_pairs(), no_links(graph), kMaxQueries);
  return tests;
}

}  // namespace

Tensors case_counts(const ValidationSet& held) {
  Tensors results;
  for (const auto& [task, count] : {std::pair("links", std::ssize(held.links.positives)),
                                    {"attributes", std::ssize(held.attributes.positives)},
                                    {"labels", std::ssize(held.labels.nodes)}}) {
    if (count > 0) results.set(std::string("cases/") + task, std::vector{count});
  }
  return results;
}

Tensors calibrate(const Predictor& predictor, const Stage& stage, Effort effort,
                  const Context& context) {
  const ValidationSet& held = stage.held;
  Tensors results = case_counts(held);
  Stage others = stage;  // links are expensive to score, so that is done once, below
  others.held.links = {};
  for (const auto& [task, score] : validation_scores(predictor, others, context))
    results.set("score/" + task, std::vector{score});
  if (!held.links.empty()) {
    const std::vector<float> positives = predictor.link_scores(held.links.positives, 1, context);
    const std::vector<float> negatives = predictor.link_scores(held.links.negatives, 1, context);
    results.set("score/links", std::vector{auc(positives, negatives)});
    put_calibration(results, "links", Calibration::fit(positives, negatives));
    if (effort != Effort::quick) {
      PairContext pairs(*stage.graph, predictor, context);
      const LinkRate rate =
          LinkRate::fit(pairs, stage.held_links(), with_scores(held.links.positives, positives),
                        {.survey = NegativeSampleConfig::at(effort)});
      results.merge(rate.tensors(), kLinkRate);
    }
    for (const auto& [task, test] : list_tests(stage)) {
      results.set("cases/" + task, std::vector{test.queries()});
      results.set("score/" + task, std::vector{test.of(predictor, context).ndcg});
    }
  }
  if (!held.attributes.empty()) {
    put_calibration(
        results, "attributes",
        Calibration::fit(predictor.attribute_scores(held.attributes.positives, context),
                         predictor.attribute_scores(held.attributes.negatives, context)));
  }
  return results;
}

Tensors baseline_scores(const Stage& stage, Effort effort, const Context& context) {
  constexpr Index kMaxFloats = 6'000'000;  // no more memory than training took
  Tensors results;
  for (const Baseline& baseline : untrained_baselines(stage.graph, kMaxFloats)) {
    if (effort == Effort::quick && baseline.name == "propagated") continue;
    for (const auto& [task, score] : validation_scores(*baseline.predictor, stage, context))
      results.set(fmt::format("baseline/{}/{}", task, baseline.name), std::vector{score});
  }
  if (!stage.held.labels.nodes.empty()) {
    results.set("baseline/labels/majority",
                std::vector{held_label_accuracy(majority_answers(*stage.graph), stage)});
  }
  const std::map<std::string, ListTest> tests = list_tests(stage);
  if (tests.empty()) return results;
  for (const Baseline& baseline : popularity_baselines(stage.graph)) {
    for (const auto& [task, test] : tests) {
      results.set(fmt::format("baseline/{}/{}", task, baseline.name),
                  std::vector{test.of(*baseline.predictor, context).ndcg});
    }
  }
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

#include "model/fitting.hpp"

#include <algorithm>
#include <cmath>

#include "backend/backend.hpp"
#include "core/errors.hpp"
#include "methods/method.hpp"
#include "methods/untrained.hpp"
#include "model/run_record.hpp"

namespace graphkeel {
namespace {

GraphPtr without_test_labels(const GraphPtr& graph) {
  if (graph->split.empty()) return graph;
  auto known = std::make_shared<GraphData>(*graph);
  remove_test_labels(*known);
  return known;
}

/// The scores and calibrations that the held-back data gives.
Tensors assess(const Predictor& predictor, const Stage& stage, const Context& context) {
  Tensors found;
  for (const auto& [task, score] : validate(predictor, stage, context))
    found.set("score/" + task, std::vector{score});
  const Holdback& held = stage.held;
  const Calibration links = Calibration::fit(predictor.link_scores(held.links.ones, 1, context),
                                             predictor.link_scores(held.links.zeros, 1, context));
  const Calibration attributes =
      Calibration::fit(predictor.attribute_scores(held.attributes.ones, context),
                       predictor.attribute_scores(held.attributes.zeros, context));
  found.set("calibration",
            std::vector{links.slope, links.intercept, attributes.slope, attributes.intercept});
  return found;
}

Tensors baseline_scores(const Stage& stage, const Context& context) {
  Tensors found;
  constexpr Index kMostFloats = 6'000'000;  // no more memory than training took
  for (const Baseline& baseline : untrained_baselines(stage.graph, kMostFloats)) {
    for (const auto& [task, score] : validate(*baseline.predictor, stage, context)) {
      found.set(fmt::format("baseline/{}/{}", task, baseline.name), std::vector{score});
    }
  }
  return found;
}

void require_finite(const Tensors& tensors) {
  for (const auto& [name, tensor] : tensors.all()) {
    if (tensor.type != ElementType::f32) continue;
    const std::span values(static_cast<const float*>(tensor.data.get()), tensor.size());
    if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) continue;
    fail<Error>("Training diverged: '{}' is not finite. Try a lower --rate.", name);
  }
}

}  // namespace

Settings fit_settings(const Options& options) {
  const auto method = options.find("method");
  return {options, method == options.end() ? fit_options() : fit_options(to_text(method->second))};
}

ModelData fit_model(const GraphPtr& graph, const Settings& settings, FitPlan plan,
                    const Context& context) {
  const Stopwatch clock;
  const Method& method = find_method(settings.text("method"));
  if (graph->links.empty()) fail("The graph has no links, so there is nothing to fit.");
  method.check(*graph);
  const Stages stages =
      plan_stages(without_test_labels(graph), plan.reserve, settings.integer("seed"));

  ModelData model{.graph = stages.last.graph, .method = method.name, .context = context.silent()};
  TrainingRecord training;
  {
    const auto backend = make_cpu_backend(context);
    // Only the loop hears of a cancellation, between epochs, where it can leave a checkpoint.
    const auto learner = method.learner(stages.first.graph, settings, *backend, context.silent());
    if (plan.start != nullptr) learner->start_from(*plan.start->graph, plan.start->tensors);
    plan.training.epochs = settings.integer("epochs");
    plan.training.assess = [&](const Predictor& tuned) {
      return assess(tuned, stages.first, context.silent());
    };
    training = train(*learner, stages, plan.training, context);
    model.tensors = learner->model();
  }
  require_finite(model.tensors);
  const auto calibration = training.assessment.span<float>("calibration", 4);
  model.links = {calibration[0], calibration[1]};
  model.attributes = {calibration[2], calibration[3]};
  model.predictor = method.open(model.graph, model.tensors);
  if (plan.record) {
    training.assessment.merge(baseline_scores(stages.first, context));
    model.record = make_record(*graph, settings, stages.first.held, training);
  }
  model.timings["fit"] = clock.seconds();
  return model;
}

Model fit(const Graph& graph, const Options& options, const Monitor& monitor) {
  const Settings settings = fit_settings(options);
  const Context context(static_cast<int>(settings.integer("threads")), monitor);
  return ModelAccess::wrap(fit_model(GraphAccess::data(graph), settings, {}, context));
}

}  // namespace graphkeel

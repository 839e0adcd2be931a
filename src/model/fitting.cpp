#include "model/fitting.hpp"

#include <algorithm>
#include <cmath>

#include "backend/backend.hpp"
#include "core/errors.hpp"
#include "methods/heuristics/untrained.hpp"
#include "methods/registry.hpp"
#include "model/fit_limits.hpp"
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
Tensors calibrate(const Predictor& predictor, const Stage& stage, const Context& context) {
  Tensors found;
  for (const auto& [task, score] : validation_scores(predictor, stage, context))
    found.set("score/" + task, std::vector{score});
  const ValidationSet& held = stage.held;
  Calibration links;
  Calibration attributes;
  if (!held.links.empty()) {
    links = Calibration::fit(predictor.link_scores(held.links.positives, 1, context),
                             predictor.link_scores(held.links.negatives, 1, context));
  }
  if (!held.attributes.empty()) {
    attributes = Calibration::fit(predictor.attribute_scores(held.attributes.positives, context),
                                  predictor.attribute_scores(held.attributes.negatives, context));
  }
  found.set("calibration",
            std::vector{links.slope, links.intercept, attributes.slope, attributes.intercept});
  return found;
}

Tensors baseline_scores(const Stage& stage, const Context& context) {
  Tensors found;
  constexpr Index kMaxFloats = 6'000'000;  // no more memory than training took
  for (const Baseline& baseline : untrained_baselines(stage.graph, kMaxFloats)) {
    for (const auto& [task, score] : validation_scores(*baseline.predictor, stage, context)) {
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

struct Trained {
  Tensors tensors;
  TrainingRecord record;
};

/// Trains with each value in turn, and keeps the best. A checkpoint holds the scores so far and
/// the training under way; after a resume, a winner from before it is trained again.
Trained train_best(const std::vector<std::string>& values, const TrainingPlan& plan,
                   const std::function<Trained(const std::string&, TrainingPlan)>& train_with,
                   Choice& choice) {
  std::vector<double> scores =
      plan.resume != nullptr ? plan.resume->vector<double>("choice") : std::vector<double>();
  TrainingPlan each = plan;
  if (plan.checkpoint) {
    each.checkpoint = [&](Tensors state) {
      state.set("choice", scores);
      plan.checkpoint(state);
    };
  }
  std::optional<Trained> best;
  for (; scores.size() < values.size(); each.resume = nullptr) {
    Trained trained = train_with(values[scores.size()], each);
    const double score = trained.record.score;
    if (std::ranges::all_of(scores, [&](double other) { return score > other; }))
      best = std::move(trained);
    scores.push_back(score);
  }
  for (std::size_t k = 0; k < values.size(); ++k) choice.scores.emplace_back(values[k], scores[k]);
  choice.value =
      std::ranges::max_element(choice.scores, {}, &std::pair<std::string, double>::second)->first;
  return best ? *std::move(best) : train_with(choice.value, each);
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
  Communicator& comm = *plan.training.comm;
  const Traits traits = check_fit(*graph, settings, comm.size());
  const auto backend = make_backend(settings, traits, context);
  const GraphPtr known = without_test_labels(graph);
  const Stages stages = settings.flag("hold-back")
                            ? plan_stages(known, plan.reserve, settings.integer("seed"))
                            : plan_one_stage(known);

  // Only the loop hears of a cancellation, between epochs, where it can leave a checkpoint.
  const Context silent = context.silent();
  plan.training.epochs = settings.integer("epochs");
  if (plan.record)
    plan.training.calibrate = [&](const Predictor& tuned) {
      return calibrate(tuned, stages.first, silent);
    };
  Stages seen = stages;
  if (!traits.reads_link_rows) {
    for (Stage* stage : {&seen.first, &seen.last}) stage->graph = merged(stage->graph);
  }
  const auto train_one = [&](const Settings& chosen, const TrainingPlan& how) {
    const auto learner = method.learner(seen.first.graph, chosen, {*backend, comm, silent});
    if (plan.start != nullptr) learner->start_from(*plan.start->graph, plan.start->tensors);
    Trained trained{.record = train(*learner, seen, how, context)};
    trained.tensors = learner->model();
    return trained;
  };
  Choice choice{traits.search.option};
  Trained trained =
      traits.search.values.empty() || stages.first.held.links.empty()
          ? train_one(settings, plan.training)
          : train_best(
                traits.search.values, plan.training,
                [&](const std::string& value, const TrainingPlan& how) {
                  context.note(fmt::format("Training with --{} {}.", choice.option, value));
                  Options options = settings.values();
                  options[choice.option] = value;
                  return train_one(fit_settings(options), how);
                },
                choice);

  ModelData model{.graph = stages.last.graph,
                  .method = method.name,
                  .tensors = std::move(trained.tensors),
                  .context = silent};
  if (!comm.is_root()) return model;
  require_finite(model.tensors);
  if (plan.record) {
    const auto opened = method.open(model.graph, model.tensors);
    if (const auto* fitter = opened->as<ProbeFitter>()) model.tensors.merge(fitter->probes(silent));
    Tensors& calibration_results = trained.record.calibration_results;
    const auto calibration = calibration_results.span<float>("calibration", 4);
    model.links = {calibration[0], calibration[1]};
    model.attributes = {calibration[2], calibration[3]};
    calibration_results.merge(baseline_scores(stages.first, silent));
    model.record = make_record(*graph, settings, stages.first.held, trained.record, choice);
  }
  model.predictor = method.open(model.graph, model.tensors);
  model.timings["epochs"] = trained.record.epoch_seconds;
  model.timings["fit"] = clock.seconds();
  return model;
}

Model fit(const Graph& graph, const Options& options, const Monitor& monitor) {
  const Context context(static_cast<int>(fit_settings(options).integer("threads")), monitor);
  const Settings settings = settings_within_memory(*GraphAccess::data(graph), options, 1, context);
  return ModelAccess::wrap(fit_model(GraphAccess::data(graph), settings, {}, context));
}

}  // namespace graphkeel

#include "model/vector_fitting.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "device/backend.hpp"
#include "embed/keel/keel_inputs.hpp"
#include "graph/pair_view.hpp"
#include "model/fit_limits.hpp"
#include "model/label_fitting.hpp"
#include "model/option_search.hpp"

namespace graphkeel {
namespace {

void require_finite(const Tensors& tensors) {
  for (const auto& [name, tensor] : tensors.all()) {
    if (tensor.type != ElementType::f32) continue;
    const std::span values(static_cast<const float*>(tensor.data.get()), tensor.size());
    if (std::ranges::all_of(values, [](float value) { return std::isfinite(value); })) continue;
    fail<Error>("Training diverged: '{}' is not finite. Try a lower --rate.", name);
  }
}

class VectorFitter {
 public:
  VectorFitter(const FitSetup& fit, const Context& context)
      : fit_(fit),
        context_(context),
        silent_(context.silent()),
        backend_(make_backend(fit.settings, fit.traits, context)) {}

  FittedVectors fit() && {
    const Tensors* saved = fit_.plan.training.resume;
    FittedVectors fitted{saved != nullptr && FitProgress::is_in(*saved)
                             ? FitProgress::from(*saved, fit_.bare_model())
                             : trained()};
    if (fitted.progress.stage < FitStage::links && fit_.earlier.has_events() &&
        fit_.answers_plain_links() && fit_.uses_held_links() && fit_.settings.flag("hold-back") &&
        fit_.folds.first.held.links.empty())
      fitted.window = train_before_window(fitted.progress);
    return fitted;
  }

 private:
  FitProgress trained() {
    FitProgress progress{.choice = {fit_.traits.search.option}, .model = fit_.bare_model()};
    Trained trained = train_all(progress.choice);
    progress.record = std::move(trained.record);
    if (!fit_.comm.is_root()) return progress;
    progress.model.tensors = std::move(trained.tensors);
    require_finite(progress.model.tensors);
    if (fit_.plan.record)
      progress.scores = open_snapshots(progress.record.snapshots, progress.model);
    progress.scores.baselines = baselines_.value_or(BaselineScores());
    progress.scores.earlier = fit_.earlier.scores;
    fit_.reach(FitStage::training, progress);
    return progress;
  }

  /// With only the cases that are reported.
  Fold as_reported(Fold fold) const {
    if (!fit_.answers_plain_links()) fold.held.links = {};
    if (!fit_.wants(Job::labels)) fold.held.labels = {};
    fold.held.attributes =
        fit_.wants(Job::attributes) ? half_of_cells(fold.held.attributes, 0) : LabelledPairs();
    return fold;
  }

  /// What the heads need of a model that has not seen what `ending` hides: its answers about the
  /// labels and attributes, and for links its vectors.
  Tensors snapshot(const Tensors& model, const Fold& ending) const {
    const Fold reported = as_reported(ending.graph == fit_.seen.first.graph && !fit_.seen.single()
                                          ? fit_.folds.ending_first()
                                          : fit_.folds.last);
    Tensors kept;
    if (!reported.held.labels.nodes.empty() ||
        (fit_.plan.record && !reported.held.attributes.empty())) {
      const auto predictor = fit_.method.open(ending.graph, model);
      kept = held_label_answers(*predictor, ending.held, silent_);
      if (fit_.plan.record && !reported.held.attributes.empty())
        kept.merge(attribute_snapshot(*predictor, reported.held.attributes, silent_));
    }
    if (ending.held.links.empty() || !fit_.uses_held_links()) return kept;
    // No link score reads the parameters, so the finished model's can stand in for them.
    Tensors vectors = model;
    vectors.erase(kNodeTable);
    vectors.erase_under("parameters/");
    kept.merge(vectors, kLinkSnapshot);
    return kept;
  }

  StoppingConfig stopping_for(const HoldOut& folds) const {
    const bool only_proposes = fit_.traits.reranked && fit_.answers_plain_links() &&
                               fit_.graph->oriented() && fit_.graph->attributes.count() == 0 &&
                               fit_.graph->labels.count() == 0 && !fit_.graph->has_quantity();
    return StoppingConfig::at(fit_.effort, std::ssize(folds.first.held.links.positives),
                              only_proposes);
  }

  TrainingPlan training_plan() const {
    TrainingPlan how = fit_.plan.training;
    how.stopping = stopping_for(fit_.folds);
    if (fit_.earlier.has_events()) how.stopping = how.stopping.to_catch_up(fit_.earlier.new_share);
    how.epochs = fit_.settings.integer("epochs");
    if (fit_.jobs != Jobs{Job::vectors})
      how.snapshot = [this](const Tensors& model, const Fold& ending) {
        return snapshot(model, ending);
      };
    if (fit_.inherits()) {
      how.inherited = calibration_snapshot(*fit_.plan.start);
      how.inherited.merge(fit_.plan.start->tensors.under(kReranker), kReranker);
    }
    if (fit_.plan.start != nullptr) how.inherited.merge(stage_weights_of(*fit_.plan.start));
    how.inherited.merge(fit_.earlier.tensors(), kEarlierFit);
    if (how.checkpoint) {
      how.checkpoint = [this](Tensors state) {
        state.merge(fit_.carried());
        fit_.plan.training.checkpoint(state);
      };
    }
    return how;
  }

  /// Once, or for each value of the option that the method searches.
  Trained train_all(Choice& choice) {
    if (fit_.traits.search.values.empty() || fit_.folds.first.held.links.empty())
      return train_one(fit_.settings, training_plan());
    return train_best(
        fit_.traits.search.values, training_plan(),
        [&](const std::string& value, const TrainingPlan& how) {
          context_.note(fmt::format("Training with --{} {}.", choice.option, value));
          Options options = fit_.settings.values();
          options[choice.option] = value;
          return train_one(fit_settings(options), how);
        },
        choice);
  }

  Trained train_one(const Settings& chosen, const TrainingPlan& how) {
    std::unique_ptr<Learner> learner;
    silent_.beside(
        [&] {
          const Phase phase = context_.phase("preparation");
          learner =
              fit_.method.learner(fit_.seen.first.graph, chosen, {*backend_, fit_.comm, silent_});
        },
        [&] { add_baselines(); });
    if (!fit_.plan.link_trust.empty()) learner->fix_trust(fit_.plan.link_trust);
    if (fit_.plan.start != nullptr) {
      const GraphPtr& old = fit_.plan.start->graph;
      learner->start_from(fit_.traits.reranked ? *pair_view(old) : *old, fit_.plan.start->tensors);
    }
    const Phase phase = context_.phase("training");
    Trained trained{.record = train(*learner, fit_.seen, how, context_)};
    trained.tensors = learner->model();
    return trained;
  }

  /// Nothing if the events are too few.
  std::optional<Window> train_before_window(FitProgress& progress) {
    const Phase phase = context_.phase("window");
    const HoldOut folds = hold_out_window(fit_.folds.shipped, fit_.settings.integer("seed"),
                                          ValidationConfig::at(fit_.effort));
    if (folds.first.held.empty()) return {};
    const HoldOut seen = hold_out_seen(folds, fit_.traits, fit_.plan.record);
    Window window{with_links(folds.first), view_of(*seen.first.graph)};
    window.kept = KeptNetwork::of(fit_.earlier.reranker, window.fold, fit_.settings);
    window.vectors = resumable(context_.with_journal(fit_.plan.journal), "links/window", [&] {
      TrainingPlan how{.epochs = fit_.settings.integer("epochs"), .comm = &fit_.comm};
      how.stopping = stopping_for(folds);
      if (window.kept) how.stopping = how.stopping.shortened(window.kept->leans_on_first_stage);
      Options options = fit_.settings.values();
      if (const Choice& choice = progress.choice; !choice.value.empty())
        options[choice.option] = choice.value;
      const auto learner = fit_.method.learner(seen.first.graph, fit_settings(options),
                                               {*backend_, fit_.comm, silent_});
      train(*learner, seen, how, silent_);
      return learner->model();
    });
    score_baselines_on(folds.first, progress.scores.baselines);
    return window;
  }

  void score_baselines_on(const Fold& ending, BaselineScores& scores) const {
    const Fold fold = with_links(as_reported(ending));
    if (fit_.plan.record && fit_.comm.is_root() && !fold.held.empty())
      score_baselines(fold, TestHalf::of(fold, fit_.traits.reranked), fit_.effort, silent_, scores);
  }

  void add_baselines() {
    if (baselines_ || !fit_.plan.record || !fit_.comm.is_root()) return;
    const Phase phase = context_.phase("baselines");
    baselines_.emplace();
    for (const Fold& ending : {fit_.folds.ending_first(), fit_.folds.last})
      score_baselines_on(ending, *baselines_);
  }

  const FitSetup& fit_;
  const Context& context_;
  Context silent_;  // the loop hears of a cancellation first, where it can leave a checkpoint
  std::unique_ptr<Backend> backend_;
  std::optional<BaselineScores> baselines_;
};

}  // namespace

FittedVectors fit_vectors(const FitSetup& fit, const Context& context) {
  return VectorFitter(fit, context).fit();
}

}  // namespace graphkeel

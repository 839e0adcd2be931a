#include "learn/training/training.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"

namespace graphkeel {
namespace {

constexpr const char* kSnapshots = "assessment/";

void extend_curves(std::map<std::string, Curve>& curves, Index epoch, const Scores& scores) {
  for (const auto& [name, value] : scores) {
    curves[name].epochs.push_back(epoch);
    curves[name].values.push_back(value);
  }
}

Tensors curves_to_tensors(const std::map<std::string, Curve>& curves) {
  Tensors tensors;
  for (const auto& [name, curve] : curves) {
    tensors.set("epochs/" + name, curve.epochs);
    tensors.set("values/" + name, curve.values);
  }
  return tensors;
}

std::map<std::string, Curve> curves_from_tensors(const Tensors& tensors) {
  std::map<std::string, Curve> curves;
  const Tensors epochs = tensors.under("epochs/");
  for (const auto& [name, tensor] : epochs.all()) {
    curves[name] = {epochs.vector<Index>(name),
                    tensors.vector<double>("values/" + name, tensor.size())};
  }
  return curves;
}

/// The last validation at which the mean of the scores rose by a worthwhile step.
Index last_gain(const std::map<std::string, Curve>& validation, double min_gain) {
  if (validation.empty()) return 0;
  const Array<Index>& epochs = validation.begin()->second.epochs;
  double best = -1;
  Index epoch = 0;
  for (std::size_t i = 0; i < epochs.size(); ++i) {
    double mean = 0;
    for (const auto& [name, curve] : validation)
      mean += curve.values.at(i) / static_cast<double>(validation.size());
    if (mean < best + min_gain) continue;
    best = mean;
    epoch = epochs[i];
  }
  return epoch;
}

/// Gives every rank the root rank's scores, so that all decide alike.
Scores agreed(const Scores& own, Communicator& comm) {
  const std::string tasks[] = {"links", "attributes", "labels"};
  Array<double> values;
  for (const std::string& task : tasks) values.push_back(own.contains(task) ? own.at(task) : -1);
  comm.broadcast_values(values);
  Scores scores;
  for (std::size_t k = 0; k < values.size(); ++k) {
    if (values[k] >= 0) scores[tasks[k]] = values[k];
  }
  return scores;
}

class Training {
 public:
  Training(Learner& learner, const HoldOut& folds, const TrainingPlan& plan, const Context& context)
      : learner_(learner),
        folds_(folds),
        plan_(plan),
        context_(context),
        schedule_(learner.schedule()),
        budget_(plan.epochs > 0 ? plan.epochs : schedule_.epochs) {}

  TrainingRecord run() {
    record_.snapshots = plan_.inherited;
    if (plan_.resume != nullptr) restore(*plan_.resume);
    // The release that wrote a checkpoint may have been more patient.
    if (record_.epochs > 0 && validating() && record_.epochs >= last_validated_epoch())
      end_validation();
    Stopwatch clock;
    while (record_.prepared < schedule_.preparation) {
      learner_.prepare(++record_.prepared);
      pause({"pre-training", record_.prepared, schedule_.preparation, clock.seconds()});
    }
    clock = Stopwatch();
    while (record_.epochs < last_epoch()) {
      run_epoch();
      pause({"training", record_.epochs, last_epoch(), clock.seconds(), latest_});
    }
    if (!folds_.last.held.empty()) end_fold(folds_.last, folds_.shipped);
    return std::move(record_);
  }

 private:
  bool validating() const { return record_.validated_epochs == 0; }
  bool keeps_best() const { return schedule_.patience > 0; }

  // A third of the epochs come after validation, for what was held back to catch up.
  Index last_validated_epoch() const {
    if (!validating()) return record_.validated_epochs;
    if (keeps_best()) {
      const bool may_stop = plan_.epochs == 0 && record_.best_epoch > 0;
      return may_stop ? std::min(budget_, record_.best_epoch + schedule_.patience) : budget_;
    }
    if (budget_ > 0) return folds_.single() ? budget_ : budget_ - budget_ / 3;
    const StoppingConfig& rule = plan_.stopping;
    const Index steps = schedule_.epoch_steps;
    const Index most = schedule_.max_epochs > 0 ? schedule_.max_epochs : INT32_MAX;
    if (folds_.first.held.empty()) return std::min(rule.unvalidated_epochs / steps, most);
    const Index wanted = last_gain(record_.validation, rule.min_gain) + rule.patience / steps;
    return std::min(std::clamp(wanted, rule.min_epochs / steps, rule.max_epochs / steps),
                    most - most / 3);
  }

  Index last_epoch() const {
    if (keeps_best()) return last_validated_epoch();
    if (budget_ > 0) return budget_;
    return last_validated_epoch() + (folds_.first.held.empty() ? 0 : last_validated_epoch() / 2);
  }

  void run_epoch() {
    const Index epoch = ++record_.epochs;
    const Stopwatch clock;
    const Scores losses = learner_.run_epoch(epoch);
    record_.epoch_seconds += clock.seconds();
    for (const auto& [task, loss] : losses) {
      if (std::isfinite(loss)) continue;
      fail<Error>("Training diverged: the loss on {} is {} at epoch {}. Try a lower --rate.", task,
                  loss, epoch);
    }
    extend_curves(record_.losses, epoch, losses);
    extend_curves(record_.weights, epoch, learner_.task_weights());
    const bool due = schedule_.validate_every > 0 && epoch % schedule_.validate_every == 0;
    if (due || epoch == last_validated_epoch() || epoch == last_epoch()) validate();
    if (validating() && epoch >= last_validated_epoch()) end_validation();
  }

  void validate() {
    const Phase phase = context_.phase("training/validation");
    const Scores scores =
        learner_.validate(validating() ? folds_.first : folds_.last, validating());
    if (!validating()) return;
    latest_ = agreed(scores, *plan_.comm);
    extend_curves(record_.validation, record_.epochs, latest_);
    double mean = 0;
    for (const auto& [task, score] : latest_) mean += score / static_cast<double>(latest_.size());
    if (latest_.empty() || (keeps_best() && record_.best_epoch > 0 && mean <= record_.score))
      return;
    record_.score = mean;
    if (!keeps_best()) return;
    record_.best_epoch = record_.epochs;
    best_ = {};  // first, so that two are never in memory
    best_ = learner_.state();
  }

  void end_validation() {
    record_.validated_epochs = record_.epochs;
    if (record_.best_epoch > 0) learner_.restore(std::exchange(best_, {}));
    if (!folds_.single()) end_fold(folds_.ending_first(), folds_.last.graph);
  }

  void end_fold(const Fold& fold, const GraphPtr& next) {
    if (!fold.held.empty()) {
      learner_.tune(fold.held);
      if (plan_.snapshot) {
        const Tensors model = learner_.model();
        if (plan_.comm->is_root()) record_.snapshots.merge(plan_.snapshot(model, fold));
      }
    }
    learner_.use(next);
  }

  /// Between epochs: progress, checkpoints and cancellation.
  void pause(const Progress& progress) {
    context_.report(progress);
    // An epoch that outlasts the grace would be cut short, so an earlier one must be on disk. Nor
    // does mpirun wait for its ranks to write one.
    const bool due =
        since_checkpoint_.seconds() >= plan_.checkpoint_seconds ||
        (!saved_ && (since_pause_.seconds() >= kGraceSeconds || plan_.comm->size() > 1));
    float votes[] = {context_.cancelled() ? 1.0F : 0, due ? 1.0F : 0};
    plan_.comm->sum({votes, 1, 2});
    const bool stop = votes[0] > 0;
    if (stop) context_.stop_interrupting();
    if (plan_.checkpoint && (stop || votes[1] > 0)) {
      const Phase phase = context_.phase("training/checkpoint");
      const Tensors now = state();
      if (plan_.comm->is_root()) plan_.checkpoint(now);
      since_checkpoint_ = Stopwatch();
      saved_ = true;
    }
    since_pause_ = Stopwatch();
    if (!stop) return;
    plan_.comm->barrier();  // no rank leaves before the checkpoint is written
    fail<Cancelled>("Stopped after epoch {}.", record_.epochs);
  }

  Tensors state() const {
    Tensors state = record_.tensors();
    state.merge(best_, "best/");
    state.merge(learner_.state(), "learner/");
    return state;
  }

  void restore(const Tensors& state) {
    record_ = TrainingRecord::from(state);
    best_ = state.under("best/");
    if (!validating()) learner_.use(folds_.last.graph);
    learner_.restore(state.under("learner/"));
  }

  Learner& learner_;
  const HoldOut& folds_;
  const TrainingPlan& plan_;
  const Context& context_;
  Schedule schedule_;
  Index budget_;  // of epochs; 0 if there is none
  TrainingRecord record_;
  Scores latest_;
  Tensors best_;
  Stopwatch since_checkpoint_;
  Stopwatch since_pause_;
  bool saved_ = plan_.resume != nullptr;
};

}  // namespace

StoppingConfig StoppingConfig::at(Effort effort, Index held_links, bool only_proposes) {
  // Scores on few links are noisy, and such a graph's epochs are cheap, so it is given longer.
  constexpr Index kFewLinks = 200;
  constexpr Index kManyLinks = 2000;
  if (effort == Effort::best) {
    return {.unvalidated_epochs = 400,
            .min_epochs = 160,
            .max_epochs = 1000,
            .min_gain = 3e-4,
            .patience = held_links < kFewLinks ? 160 : 60};
  }
  if (held_links < kFewLinks) return {.patience = 80};
  if (held_links < kManyLinks) return {};
  if (only_proposes) return {.min_epochs = 40, .min_gain = 1e-2};
  return {.min_epochs = 60, .min_gain = 3e-3};
}

StoppingConfig StoppingConfig::to_catch_up(double new_share) const {
  constexpr Index kLeast = 10;
  StoppingConfig config = *this;
  config.unvalidated_epochs =
      std::llround(std::lerp(kLeast, unvalidated_epochs, std::min(2 * new_share, 1.0)));
  return config;
}

StoppingConfig StoppingConfig::shortened(bool reads) const {
  constexpr Index kRough = 8;
  StoppingConfig config = *this;
  config.min_epochs = config.max_epochs = reads ? min_epochs * 2 / 3 : kRough;
  return config;
}

Tensors TrainingRecord::tensors() const {
  Tensors state;
  state.set("epochs", Array{epochs, validated_epochs, best_epoch, prepared});
  state.set("score", Array{score});
  state.merge(curves_to_tensors(losses), "losses/");
  state.merge(curves_to_tensors(validation), "validation/");
  state.merge(curves_to_tensors(weights), "weights/");
  state.merge(snapshots, kSnapshots);
  return state;
}

TrainingRecord TrainingRecord::from(const Tensors& state) {
  const auto epochs = state.span<Index>("epochs", 4);
  return {.epochs = epochs[0],
          .validated_epochs = epochs[1],
          .best_epoch = epochs[2],
          .score = state.span<double>("score", 1)[0],
          .losses = curves_from_tensors(state.under("losses/")),
          .validation = curves_from_tensors(state.under("validation/")),
          .weights = curves_from_tensors(state.under("weights/")),
          .snapshots = snapshots_in(state),
          .prepared = epochs[3]};
}

Tensors snapshots_in(const Tensors& state) { return state.under(kSnapshots); }

TrainingRecord train(Learner& learner, const HoldOut& folds, const TrainingPlan& plan,
                     const Context& context) {
  return Training(learner, folds, plan, context).run();
}

}  // namespace graphkeel

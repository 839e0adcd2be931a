#include "train/training.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"

namespace graphkeel {
namespace {

constexpr Index kReviewEvery = 20;
constexpr Index kUnvalidatedEpochs = 200;
constexpr Index kFewestValidated = 100;
constexpr Index kMostValidated = 600;
constexpr double kLeastGain = 1e-3;

/// Scores on few cases are noisy, and such a graph's epochs are cheap, so it is given longer.
Index patience(const Holdback& held) { return held.links.ones.size() < 500 ? 80 : 20; }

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

/// The last review at which the mean of the scores rose by a worthwhile step.
Index last_gain(const std::map<std::string, Curve>& validation) {
  if (validation.empty()) return 0;
  const std::vector<Index>& epochs = validation.begin()->second.epochs;
  double best = -1;
  Index epoch = 0;
  for (std::size_t i = 0; i < epochs.size(); ++i) {
    double mean = 0;
    for (const auto& [name, curve] : validation)
      mean += curve.values.at(i) / static_cast<double>(validation.size());
    if (mean < best + kLeastGain) continue;
    best = mean;
    epoch = epochs[i];
  }
  return epoch;
}

class Training {
 public:
  Training(Learner& learner, const Stages& stages, const TrainingPlan& plan, const Context& context)
      : learner_(learner), stages_(stages), plan_(plan), context_(context) {}

  TrainingRecord run() {
    if (plan_.resume != nullptr) restore(*plan_.resume);
    const Stopwatch since_start;
    Stopwatch since_checkpoint;
    while (record_.epochs < last_epoch()) {
      run_epoch();
      context_.report({"training", record_.epochs, last_epoch(), since_start.seconds(), latest_});
      const bool stop = context_.cancelled();
      if (plan_.checkpoint && (stop || since_checkpoint.seconds() >= plan_.checkpoint_seconds)) {
        plan_.checkpoint(state());
        since_checkpoint = Stopwatch();
      }
      if (stop) fail<Cancelled>("Stopped after epoch {}.", record_.epochs);
    }
    return std::move(record_);
  }

 private:
  bool validating() const { return record_.validated_epochs == 0; }

  // A third of the epochs come after validation. A link that was trained on vouches for itself
  // through the weights, so those that were held back need that long to catch up.
  Index last_validated_epoch() const {
    if (!validating()) return record_.validated_epochs;
    if (plan_.epochs > 0) return plan_.epochs - plan_.epochs / 3;
    if (stages_.first.held.empty()) return kUnvalidatedEpochs;
    return std::clamp(last_gain(record_.validation) + patience(stages_.first.held),
                      kFewestValidated, kMostValidated);
  }

  Index last_epoch() const {
    if (plan_.epochs > 0) return plan_.epochs;
    return last_validated_epoch() + (stages_.first.held.empty() ? 0 : last_validated_epoch() / 2);
  }

  void run_epoch() {
    const Index epoch = ++record_.epochs;
    const Scores losses = learner_.run_epoch(epoch);
    for (const auto& [task, loss] : losses) {
      if (std::isfinite(loss)) continue;
      fail<Error>("Training diverged: the loss on {} is {} at epoch {}. Try a lower --rate.", task,
                  loss, epoch);
    }
    extend_curves(record_.losses, epoch, losses);
    if (epoch % kReviewEvery == 0 || epoch == last_validated_epoch() || epoch == last_epoch()) {
      const auto predictor = learner_.review((validating() ? stages_.first : stages_.last).held);
      if (validating()) {
        latest_ = validate(*predictor, stages_.first, context_);
        extend_curves(record_.validation, epoch, latest_);
      }
    }
    if (validating() && epoch >= last_validated_epoch()) {
      record_.validated_epochs = epoch;
      record_.assessment = plan_.assess(*learner_.tune(stages_.first.held));
      learner_.use(stages_.last.graph);
    }
  }

  Tensors state() const {
    Tensors state;
    state.set("epochs", std::vector{record_.epochs, record_.validated_epochs});
    state.merge(curves_to_tensors(record_.losses), "losses/");
    state.merge(curves_to_tensors(record_.validation), "validation/");
    state.merge(record_.assessment, "assessment/");
    state.merge(learner_.state(), "learner/");
    return state;
  }

  void restore(const Tensors& state) {
    const auto epochs = state.span<Index>("epochs", 2);
    record_ = {epochs[0], epochs[1], curves_from_tensors(state.under("losses/")),
               curves_from_tensors(state.under("validation/")), state.under("assessment/")};
    if (!validating()) learner_.use(stages_.last.graph);
    learner_.restore(state.under("learner/"));
  }

  Learner& learner_;
  const Stages& stages_;
  const TrainingPlan& plan_;
  const Context& context_;
  TrainingRecord record_;
  Scores latest_;
};

}  // namespace

TrainingRecord train(Learner& learner, const Stages& stages, const TrainingPlan& plan,
                     const Context& context) {
  return Training(learner, stages, plan, context).run();
}

}  // namespace graphkeel

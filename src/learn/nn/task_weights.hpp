#pragma once

#include "core/settings.hpp"
#include "core/tensors.hpp"
#include "device/buffer.hpp"
#include "device/functors/task_weight_item.hpp"

namespace graphkeel {

/// --weighting, with this default, and --weight-rate.
OptionSpecs task_weight_options(const std::string& default_rule);

/// A weight for each task of a model, which starts at 1 and follows one of the rules. In a step, a
/// task adds its unweighted loss to loss(), and scales its gradient by weight(). All are on the
/// device.
class TaskWeights {
 public:
  using ByTask = std::map<std::string, double>;

  /// Unless the settings give a rate, it is scaled to a run of `steps`.
  TaskWeights(Backend& backend, std::vector<std::string> tasks, const Settings& settings,
              Index steps);

  const std::vector<std::string>& tasks() const { return tasks_; }
  const float* weight(Index task) const { return &table_(kTaskWeight, task); }
  float* loss(Index task) const { return &table_(kTaskLoss, task); }
  /// If the rule wants_norms(): for the squared norm of the task's weighted gradient. A step that
  /// leaves it 0 keeps the last norm.
  float* squares(Index task) const { return &table_(kTaskSquares, task); }
  bool wants_norms() const { return rule_ == WeightRule::gradnorm; }
  /// The losses and squares, for ranks to sum.
  View step_sums() const { return table_.slice(kTaskLoss, 2); }

  /// At the end of a step.
  void update();

  /// The mean loss of each task since the last call.
  ByTask take_losses();
  /// Of the tasks that have had a turn.
  ByTask weights() const;

  Tensors state() const;
  void restore(const Tensors& state);

 private:
  Backend& backend_;
  std::vector<std::string> tasks_;
  WeightRule rule_;
  float rate_;
  DeviceMatrix table_;
};

}  // namespace graphkeel

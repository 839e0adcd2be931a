#pragma once

#include <string>

#include "embed/keel/train/encoder.hpp"
#include "learn/training/validation.hpp"

namespace graphkeel {

/// What a task adds up in one step, in device memory.
struct TaskTotals {
  float loss = 0;
  float rank_loss = 0;
  float grad_norm_squared = 0;  ///< of its weighted gradient by the embedding
};

struct TaskStep {
  CounterRng rng;
  /// Ranking and labels both need dense products over all nodes, so they take turns, and Adam's
  /// momentum bridges the gaps.
  bool ranking = false;
  float weight = 1;  ///< of this task
};

/// One of the losses on the embedding.
class Task {
 public:
  virtual ~Task() = default;

  virtual std::string name() const = 0;
  virtual bool runs_in(const TaskStep& /*step*/) const { return true; }

  /// Adds its gradient to `encoded` and to its own parameters.
  virtual void add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) = 0;

  /// Its unweighted losses, from a host copy of its totals.
  virtual Scores losses(const TaskStep& step, const TaskTotals& totals) const {
    return {{name(), totals.loss / step.weight}};
  }
};

}  // namespace graphkeel

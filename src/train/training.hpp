// The one training loop: validate until the scores stop improving, tune on the held-back data,
// then train on with all of it.
#pragma once

#include <functional>
#include <map>

#include "train/learner.hpp"

namespace graphkeel {

struct TrainingPlan {
  Index epochs = 0;  // 0 leaves it to the learner's schedule
  /// Called when validation has ended, and the learner is tuned. Its result is kept. May be empty.
  std::function<Tensors(const Predictor&)> calibrate;
  /// Given the state every `checkpoint_seconds`, and on cancellation. May be empty.
  std::function<void(const Tensors&)> checkpoint;
  double checkpoint_seconds = 0;
  /// Such a state to go on from, or null.
  const Tensors* resume = nullptr;
  /// Only its root rank calls the functions above.
  Communicator* comm = &single_process();
};

struct Curve {
  std::vector<Index> epochs;
  std::vector<double> values;
};

struct TrainingRecord {
  Index epochs = 0;
  Index validated_epochs = 0;  // how many of them ran on the first stage; 0 while they still do
  Index best_epoch = 0;        // whose model is the result; 0 if that is simply the last
  double score = 0;  // the mean validation score of that model, or at the end of the first stage
  std::map<std::string, Curve> losses;
  std::map<std::string, Curve> validation;
  std::map<std::string, Curve> weights;  // of the tasks
  Tensors calibration_results;
  double epoch_seconds = 0;  // in the epochs themselves, since this process took over
};

/// Throws Error if a loss stops being finite.
TrainingRecord train(Learner& learner, const Stages& stages, const TrainingPlan& plan,
                     const Context& context);

}  // namespace graphkeel

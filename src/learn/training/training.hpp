// The one training loop: validate until the scores stop improving, then train on with most of the
// held-back data. The heads are fitted afterwards, from snapshots of the model while it was hidden.
#pragma once

#include <functional>
#include <map>

#include "core/effort.hpp"
#include "learn/training/learner.hpp"

namespace graphkeel {

/// How long a cancelled fit with checkpoints waits for the end of its epoch.
constexpr double kGraceSeconds = 0.5;

/// When validation ends, unless the learner's schedule says so itself.
struct StoppingConfig {
  /// For a fit that holds back this many links. The embedding `only_proposes` where a reranker
  /// decides the answers, and reads all that it does.
  static StoppingConfig at(Effort effort, Index held_links, bool only_proposes);
  /// For a warm start on events, of which this share is new.
  StoppingConfig to_catch_up(double new_share) const;
  /// For vectors that only stand in for the model's while a head is tuned. They are rough unless
  /// the head `reads` their scores.
  StoppingConfig shortened(bool reads) const;

  Index unvalidated_epochs = 200;  ///< when nothing is held back
  Index min_epochs = 100;
  Index max_epochs = 600;
  double min_gain = 1e-3;  ///< of the mean score
  Index patience = 20;     ///< epochs without such a gain
};

struct TrainingPlan {
  Index epochs = 0;  // 0 leaves it to the learner's schedule
  /// What the heads will need of the model as a fold ends. It is merged into the record's
  /// `snapshots`, which start as `inherited`. May be empty.
  std::function<Tensors(const Tensors& model, const Fold&)> snapshot;
  Tensors inherited = {};

  /// Given the state every `checkpoint_seconds`, and on cancellation. May be empty.
  std::function<void(const Tensors&)> checkpoint;
  double checkpoint_seconds = 0;
  /// Such a state to go on from, or null.
  const Tensors* resume = nullptr;
  /// Only its root rank calls the functions above.
  Communicator* comm = &single_process();

  StoppingConfig stopping = {};
};

struct Curve {
  Array<Index> epochs;
  Array<double> values;
};

struct TrainingRecord {
  /// As a checkpoint holds it.
  Tensors tensors() const;
  static TrainingRecord from(const Tensors& state);

  Index epochs = 0;
  Index validated_epochs = 0;  // how many of them ran on the first fold; 0 while they still do
  Index best_epoch = 0;        // whose model is the result; 0 if that is simply the last
  double score = 0;  // the mean validation score of that model, or at the end of the first fold
  std::map<std::string, Curve> losses;
  std::map<std::string, Curve> validation;
  std::map<std::string, Curve> weights;  // of the tasks
  Tensors snapshots;
  Index prepared = 0;        // steps of pre-training
  double epoch_seconds = 0;  // in the epochs themselves, since this process took over
};

/// The record's `snapshots`, from the state that a checkpoint was given.
Tensors snapshots_in(const Tensors& state);

/// Throws Error if a loss stops being finite.
TrainingRecord train(Learner& learner, const HoldOut& folds, const TrainingPlan& plan,
                     const Context& context);

}  // namespace graphkeel

#pragma once

#include <memory>

#include "device/mpi/communicator.hpp"
#include "learn/training/predictor.hpp"
#include "learn/training/validation.hpp"

namespace graphkeel {

class Backend;

/// What a method trains with.
struct Resources {
  Backend& backend;
  Communicator& comm;
  Context context;
};

/// How long a method trains when the user does not say.
struct Schedule {
  Index epochs = 0;          // 0 goes on while the validation scores improve
  Index validate_every = 0;  // 0 validates only when a fold ends
  /// Above 0, `epochs` is the most. Training stops this many epochs after the best validation, and
  /// that validation's model is the result: the held-back data is never trained on.
  Index patience = 0;
  Index preparation = 0;  // rounds before the first epoch
  Index max_epochs = 0;   // above 0, it bounds those that validation decides on
  Index epoch_steps = 1;  // on each node: the rules for stopping count in these
};

/// One method while it trains. The loop in training.hpp decides what happens when.
/// Every rank of an MPI job makes every call; what they return counts on the root rank alone.
class Learner {
 public:
  virtual ~Learner() = default;

  virtual Schedule schedule() const = 0;

  /// Goes on with more of the same graph: the same link table, under another mask.
  virtual void use(GraphPtr graph) = 0;
  /// Starts from an earlier model's parameters, matched by id.
  virtual void start_from(const GraphData& old_graph, const Tensors& old_model) = 0;
  /// For a method that audits: the trust in each row of its link table, or NaN where it is to be
  /// learned.
  virtual void fix_trust(std::span<const float> /*of_rows*/) {}

  /// Rounds and epochs count from 1.
  virtual void prepare(Index /*round*/) {}
  /// Returns the loss of each task.
  virtual Scores run_epoch(Index epoch) = 0;
  virtual Scores task_weights() const { return {}; }

  /// Cheap validation scores, if `scored`. It may adapt small parts to the held-back data.
  virtual Scores validate(const Fold& fold, bool scored) = 0;
  /// Fits the few weights that need held-back data, at the end of the last fold that hides it.
  virtual void tune(const ValidationSet& /*held*/) {}

  /// What the method's Predictor is opened from. It includes "embeddings".
  virtual Tensors model() = 0;

  /// Everything that the next epoch depends on.
  virtual Tensors state() const = 0;
  virtual void restore(const Tensors& state) = 0;
};

}  // namespace graphkeel

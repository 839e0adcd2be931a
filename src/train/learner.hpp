#pragma once

#include <memory>

#include "train/holdback.hpp"
#include "train/predictor.hpp"

namespace graphkeel {

/// One method while it trains. The loop in training.hpp decides what happens when.
class Learner {
 public:
  virtual ~Learner() = default;

  /// Goes on with more of the same graph: the same nodes, attributes and label names.
  virtual void use(GraphPtr graph) = 0;
  /// Starts from an earlier model's parameters, matched by id.
  virtual void start_from(const GraphData& old_graph, const Tensors& old_model) = 0;

  /// Epochs count from 1. Returns the loss of each task.
  virtual Scores run_epoch(Index epoch) = 0;

  /// Called every few epochs for a cheap view of the model. It may adapt small parts to `held`.
  virtual std::unique_ptr<Predictor> review(const Holdback& held) = 0;
  /// Called once, when validation ends, for costlier parts that are fitted to `held`.
  virtual std::unique_ptr<Predictor> tune(const Holdback& held) = 0;
  /// What the method's Predictor is opened from. It includes "embeddings".
  virtual Tensors model() = 0;

  /// Everything that the next epoch depends on.
  virtual Tensors state() const = 0;
  virtual void restore(const Tensors& state) = 0;
};

}  // namespace graphkeel

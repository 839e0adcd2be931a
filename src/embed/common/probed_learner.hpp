#pragma once

#include "embed/common/probed_predictor.hpp"
#include "embed/registry.hpp"
#include "learn/nn/optimiser.hpp"

namespace graphkeel {

/// What the learners of the probed methods share.
class ProbedLearner : public Learner {
 public:
  void start_from(const GraphData& old_graph, const Tensors& old_model) override;
  /// Scores the held-back links, where a choice depends on it.
  Scores validate(const Fold& fold, bool scored) override;
  Tensors model() override;

 protected:
  ProbedLearner(GraphPtr graph, const Settings& settings, const Resources& resources,
                std::vector<Block> blocks);

  virtual Matrix embed() = 0;
  /// The method's own heads, and what else its model holds beside the parameters.
  virtual Tensors extras() { return {}; }

  CounterRng rng_at(Index step) const {
    return {seed_, stream_key("step"), static_cast<std::uint32_t>(step)};
  }
  /// The nodes, in this epoch's random order.
  Array<Id> shuffled(Array<Id> nodes, Index epoch) const;
  /// Reads and zeroes the sums, and gives the mean over `steps` of each, by name.
  Scores take_means(Buffer<float>& sums, const std::vector<std::string>& names, Index steps);

  Backend& backend_;
  Communicator& comm_;
  Context context_;
  Settings settings_;
  std::uint64_t seed_;
  GraphPtr graph_;
  AttributeCoding coding_;
  Parameters parameters_;

 private:
  /// The model without its parameters.
  Tensors answering_tensors();
};

/// One that is trained by an Optimiser.
class SteppedLearner : public ProbedLearner {
 public:
  Tensors state() const override { return optimiser_.state(); }
  void restore(const Tensors& state) override { optimiser_.restore(state); }
  Parameters& parameters() { return parameters_; }

 protected:
  using ProbedLearner::ProbedLearner;

  /// One step: `add_gradient` launches the kernels for this rank's part of a batch.
  void take_step(float rate, const std::function<void()>& add_gradient);

  Optimiser optimiser_{backend_, parameters_};
};

/// The memory of these blocks with their gradients and an optimiser's state, and of a model's copy.
Index bytes_to_train(const std::vector<Block>& blocks);

/// A row of `encode` for each of `nodes`, which it is given at most `max_rows` at a time.
Matrix encode_in_blocks(
    Backend& backend, const Array<Id>& nodes, Index max_rows, Index width,
    const std::function<ConstView(const Id* nodes, Index first, Index count)>& encode);

}  // namespace graphkeel

// CAN: a variational autoencoder that gives nodes and attributes Gaussians in one space.
// See docs/baselines.md.
#pragma once

#include <optional>

#include "embed/common/probed_learner.hpp"
#include "learn/nn/sampled_decoder.hpp"

namespace graphkeel {

Method can_method();

/// An epoch is one step on the whole graph.
class CanLearner final : public SteppedLearner {
 public:
  CanLearner(GraphPtr graph, const Settings& settings, const Resources& resources);
  ~CanLearner() override;

  Schedule schedule() const override { return {.epochs = 200}; }
  void use(GraphPtr graph) override;
  Scores run_epoch(Index epoch) override;

  /// Adds the gradient, and the losses of the links, the attributes and the prior.
  void add_gradient(const CounterRng& rng, float* losses);

 private:
  Matrix embed() override;
  Tensors extras() override;

  std::unique_ptr<class CanNodeEncoder> nodes_;
  std::unique_ptr<class CanAttributeEncoder> attributes_;
  std::optional<SampledDecoder> link_decoder_;
  std::optional<SampledDecoder> attribute_decoder_;
  Buffer<Id> everyone_;
  Buffer<float> losses_;
};

}  // namespace graphkeel

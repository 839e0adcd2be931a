// DANE: two autoencoders, of walk neighbourhoods and of attributes, whose codes are drawn together.
// See docs/baselines.md.
#pragma once

#include <optional>

#include "embed/common/probed_learner.hpp"
#include "embed/dane/tower.hpp"

namespace graphkeel {

Method dane_method();

class DaneLearner final : public SteppedLearner {
 public:
  DaneLearner(GraphPtr graph, const Settings& settings, const Resources& resources);

  Schedule schedule() const override;
  void use(GraphPtr graph) override;
  /// A pass over the nodes: first for the outer pair of layers of each tower, then for the inner.
  void prepare(Index round) override;
  Scores run_epoch(Index epoch) override;

  /// Shuffles the nodes, and gives each the node whose attribute code is least like its own
  /// structure code.
  void start_epoch(Index epoch);
  /// Adds the gradient of a batch, and the losses of reconstruction, proximity and agreement.
  void add_gradient(Share batch, float* losses);

 private:
  Matrix embed() override;
  /// Linked nodes of a batch should have similar codes.
  void add_proximity(const Id* nodes, Index count, Share own, ConstView codes, View grads,
                     float* loss);

  Index batch_;
  std::optional<Tower> structure_;
  std::optional<Tower> attributes_;
  std::optional<DeviceCsr> links_;
  Buffer<Id> order_;
  Buffer<Id> negatives_;
  DeviceMatrix batch_codes_;
  DeviceMatrix products_;
  Buffer<float> losses_;
};

}  // namespace graphkeel

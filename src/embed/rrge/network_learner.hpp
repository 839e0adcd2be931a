#pragma once

#include "embed/rrge/rrge_config.hpp"
#include "embed/rrge/weight_levels.hpp"

namespace graphkeel {

std::vector<Block> network_blocks(const GraphData& graph, const Settings& settings);

/// A network under the shifted inner product, by Adam on batches of links and their negatives.
///
/// With more than one weight, RRGE factors the ratio: half of the outputs say whether a pair is
/// linked, and the other half which weight a link has. One score could not do both, as a negative
/// rating is as far from "no link" as a positive one.
class NetworkLearner final : public SteppedLearner {
 public:
  NetworkLearner(GraphPtr graph, const Settings& settings, const Resources& resources);

  Schedule schedule() const override;
  void use(GraphPtr graph) override { graph_ = std::move(graph); }  // the best model is the last
  Scores run_epoch(Index epoch) override;
  void restore(const Tensors& state) override;

  /// Adds the gradient of a step's batch, and its losses to `losses`: of links, then of weights.
  void add_gradient(Index step, float* losses);

 private:
  Matrix embed() override;
  Tensors extras() override;
  /// Scores the batch on columns [first, last], calls `add_loss`, and takes its gradients back.
  void add_head(ConstView outputs, Index first, Index last, Index pairs_per_link, float* total,
                const std::function<void(ConstView scores, View grads, float* loss)>& add_loss);

  RrgeConfig config_;
  WeightLevels levels_;
  bool weighs_;  // whether there is a second half
  Index link_columns_;
  Index steps_;  // in an epoch
  Index slow_after_;
  Share own_;  // this rank's links of a batch
  DeviceCsr inputs_;
  PairEncoder encoder_;
  Matrix embedded_;  // until the parameters change: the best ones are calibrated, then saved
  RatioSums ratio_;
  Buffer<Pair> links_;
  Buffer<float> link_weights_;
  Buffer<Id> link_levels_;

  Buffer<Id> nodes_;
  Buffer<float> weights_;
  Buffer<float> masses_;
  Buffer<float> link_masses_;
  Buffer<Id> levels_of_batch_;  // the links' own, then those of random links
  DeviceMatrix scores_;         // a row of scores and a row of gradients
  Buffer<float> sums_;          // a head's loss, and the factor of its gradient
  Buffer<float> losses_;
  Buffer<float> zero_;  // the alpha of a classifier: the shifts leave nothing for it to do
};

}  // namespace graphkeel

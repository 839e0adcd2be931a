#pragma once

#include "embed/rrge/pair_table.hpp"
#include "learn/nn/lbfgs.hpp"

namespace graphkeel {

std::vector<Block> linear_blocks(const GraphData& graph, const RrgeConfig& config);

/// f(x) = Bx, with a ridge, by L-BFGS on the mean loss over all pairs.
class LinearLearner final : public ProbedLearner {
 public:
  LinearLearner(GraphPtr graph, const Settings& settings, const Resources& resources,
                Id max_exact_nodes = PairTable::kMaxExactNodes);

  Schedule schedule() const override;
  void use(GraphPtr graph) override;
  void start_from(const GraphData& old_graph, const Tensors& old_model) override;
  Scores run_epoch(Index epoch) override;
  Tensors state() const override { return solver_->state(); }
  void restore(const Tensors& state) override;

  /// The objective, at a point that is laid out like the parameters.
  double loss_at(std::span<const float> point, std::span<float> gradient);
  Parameters& parameters() { return parameters_; }

 private:
  Matrix embed() override;
  Tensors extras() override;
  void set_up();

  RrgeConfig config_;
  WeightLevels levels_;
  Id max_exact_nodes_;
  float ridge_ = 0;
  Buffer<Id> nodes_;
  Buffer<float> sums_;  // the loss, and the factor of its gradient
  std::optional<DeviceCsr> inputs_;
  std::optional<PairEncoder> encoder_;
  std::optional<PairTable> pairs_;
  std::optional<RatioSums> ratio_;
  std::optional<Lbfgs> solver_;
};

}  // namespace graphkeel

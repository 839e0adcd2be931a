#pragma once

#include "embed/keel/train/task.hpp"

namespace graphkeel {

/// The links that leave a batch. From its end within, each must outrank a random node. The other
/// end and that node are fixed vectors: those that they had when they were last in a batch. Without
/// this, free vectors learn the partition in place of the graph.
class CutTask final : public Task {
 public:
  CutTask(Backend& backend, Parameters& parameters, const KeelConfig& config,
          const LocalGraph& graph);

  /// For the vectors of CutLinks::outside, which the caller fills in.
  View outside() const { return outside_; }

  std::string name() const override { return "links"; }
  void add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) override;
  Scores losses(const TaskStep& step, const TaskTotals& totals) const override {
    return {{"cut", totals.loss / step.weight}};
  }

 private:
  Backend& backend_;
  Parameters& parameters_;
  const KeelConfig& config_;
  Index count_;
  float weight_;
  DeviceMatrix outside_;
  Buffer<Pair> pairs_;  // (node, outside row): the links, then as many negatives
  Buffer<float> strengths_;
  Buffer<float> cosines_;
};

}  // namespace graphkeel

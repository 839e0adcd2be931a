#pragma once

#include "embed/keel/train/task.hpp"
#include "learn/nn/target_objective.hpp"

namespace graphkeel {

/// Trains two label heads: one on the embedding, and one on a node's own attributes alone, for
/// graphs in which linked nodes differ in class.
class LabelTask final : public Task {
 public:
  LabelTask(Backend& backend, Parameters& parameters, const KeelConfig& config,
            const LocalGraph& graph, const KeelInputs& inputs);

  /// The label to train each unlabelled node on, or kNone.
  void set_pseudo_labels(std::span<const Id> pseudo_labels);

  std::string name() const override { return "labels"; }
  bool runs_in(const TaskStep& step) const override { return !step.ranking; }
  /// The weight scales the shared head's gradient, but not the loss.
  void add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) override;
  Scores losses(const TaskStep& /*step*/, const TaskTotals& totals) const override {
    return {{name(), totals.loss}};
  }

 private:
  /// The labels that one head's rows are trained on.
  struct TargetBuffers {
    TargetBuffers(Backend& backend, const Csr& labels);
    DeviceCsr all;
    Buffer<Id> single;
    Buffer<float> weights;
  };
  void set_single(TargetBuffers& targets, const Csr& labels,
                  std::span<const Id> pseudo_labels) const;
  /// Replaces the logits by the loss's derivatives.
  void to_grads(View logits, const TargetBuffers& targets, float* loss);

  Backend& backend_;
  Parameters& parameters_;
  const KeelConfig& config_;
  const TargetObjective& objective_;
  Csr labels_;
  Array<Id> labelled_;
  float weight_;  // of one labelled node
  TargetBuffers of_all_;
  TargetBuffers of_labelled_;
  SparseLinear own_inputs_;
  DeviceMatrix logits_;
  DeviceMatrix own_logits_;
};

}  // namespace graphkeel

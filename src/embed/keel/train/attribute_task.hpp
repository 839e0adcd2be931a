#pragma once

#include "embed/keel/train/task.hpp"
#include "graph/attribute_coding.hpp"

namespace graphkeel {

struct DrawCells;

/// Recovers a sample of the hidden attribute entries from the embedding.
class AttributeTask final : public Task {
 public:
  AttributeTask(Backend& backend, Parameters& parameters, const KeelConfig& config,
                const Attributes& attributes, const AttributeCoding& coding);

  std::string name() const override { return "attributes"; }
  void add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) override;

 private:
  void add_drawn(const DrawCells& draw, const Encoded& encoded, const TaskStep& step,
                 TaskTotals* totals);

  Backend& backend_;
  Parameters& parameters_;
  Index samples_;        // of the sparse entries
  Index dense_samples_;  // of the block, which are drawn apart so that it drowns nothing
  float weight_;
  Buffer<Pair> entries_;
  Buffer<Id> dense_attributes_;
  Buffer<std::uint8_t> numeric_;
  Buffer<float> entry_targets_;
  Buffer<Id> flags_;
  Buffer<Pair> cells_;
  Buffer<float> targets_;
  Buffer<float> kinds_;
  Buffer<float> dots_;
  Buffer<float> d_scores_;
  Buffer<std::uint32_t> rounded_head_;
};

}  // namespace graphkeel

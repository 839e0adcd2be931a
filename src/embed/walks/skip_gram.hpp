// node2vec and attri2vec: one skip-gram on random walks. A node's vector is phi(x W), where x is
// its one-hot row or its attributes. See docs/baselines.md.
#pragma once

#include <optional>

#include "embed/common/probed_learner.hpp"
#include "embed/walks/walker.hpp"
#include "learn/nn/layers.hpp"
#include "learn/nn/slot_table.hpp"

namespace graphkeel {

/// Saved in model files: never renumber.
enum class Mapping : std::uint8_t { identity = 0, relu = 1, sigmoid = 2, fourier = 3 };

/// In the order of Mapping.
const std::vector<std::string>& mapping_names();

std::vector<Block> skip_gram_blocks(const GraphData& graph, const Settings& settings);

/// phi(x W)
class MappedInputs {
 public:
  MappedInputs(Backend& backend, Parameters& parameters, const DeviceCsr& inputs, Mapping mapping,
               Index max_rows);

  View forward(const Id* nodes, Index count);
  View grads() const;
  void backward();

  static Matrix encode(Backend& backend, Parameters& parameters, const DeviceCsr& inputs,
                       Mapping mapping, const Array<Id>& nodes);

 private:
  Backend& backend_;
  bool waves_;
  InputLayer layer_;
  DeviceMatrix out_;  // of the Fourier mapping alone
  DeviceMatrix d_out_;
};

/// An epoch is one walk from every node, in synchronous batches of walks.
class SkipGramLearner final : public SteppedLearner {
 public:
  SkipGramLearner(GraphPtr graph, const Settings& settings, const Resources& resources);

  Schedule schedule() const override { return {.epochs = on_attributes_ ? 6 : 10}; }
  void use(GraphPtr graph) override;
  Scores run_epoch(Index epoch) override;

  /// Adds the gradient and the summed loss of the walks from these nodes.
  void add_gradient(const Id* starts, Index count, const CounterRng& rng, float* loss);

 private:
  Matrix embed() override;
  Tensors extras() override;

  bool on_attributes_;
  Mapping mapping_;
  Index length_;
  Index batch_;  // walks
  std::optional<DeviceCsr> inputs_;
  std::optional<MappedInputs> encoder_;
  std::optional<Walker> walker_;
  Buffer<Index> noise_ends_;
  Buffer<Id> starts_;
  Buffer<Id> walks_;
  Buffer<Id> noise_;
  SlotTable contexts_;
  Buffer<float> loss_;
};

}  // namespace graphkeel

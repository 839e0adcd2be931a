#pragma once

#include "embed/jame/jame_encoder.hpp"
#include "learn/nn/sampled_decoder.hpp"
#include "learn/nn/task_weights.hpp"

namespace graphkeel {

std::vector<Block> jame_blocks(const GraphData& graph, const Settings& settings);

/// The encoders and decoders on one graph, a batch of nodes at a time.
class JameNetwork {
 public:
  /// The tasks of `weights` are the links, the attributes and the labels.
  JameNetwork(Backend& backend, Parameters& parameters, TaskWeights& weights,
              const GraphData& graph, const AttributeCoding& coding, const Settings& settings);

  const JameInputs& inputs() const { return inputs_; }

  /// Batches are stretches of this order.
  void set_order(const Array<Id>& order);
  /// Adds the weighted gradient, and the losses, of the part `own` of a batch.
  void add_gradient(Share batch, Share own, const CounterRng& rng);

 private:
  /// The GCN's first layer on each node's neighbours, and its weighted sum over them.
  View gather_neighbours(Share own, const CounterRng& rng);
  void neighbours_backward(ConstView d_around);
  void decode(SampledDecoder& decoder, const std::string& name, Index task,
              SampledDecoder::Batch batch);
  void decode_labels(Share batch, Share own, ConstView embeddings);
  /// Moves a task's gradient from `d_task_` to the encoder.
  void hand_over(Index task, Index rows);

  Backend& backend_;
  Parameters& parameters_;
  TaskWeights& weights_;
  const Labels& labels_;
  Index batch_;
  float attribute_weight_;
  Array<Index> slot_counts_;  // of each node's neighbours
  Index max_slots_;
  JameInputs inputs_;
  InputLayer first_;
  JameEncoder encoder_;
  SampledDecoder links_;
  std::optional<SampledDecoder> attributes_;
  std::optional<Dense> label_decoder_;

  // In the epoch's order.
  Buffer<Id> order_;
  Array<Index> slot_starts_;
  Buffer<Index> device_slot_starts_;
  Array<Index> labelled_before_;
  std::optional<DeviceCsr> ordered_labels_;
  Buffer<Id> single_labels_;
  Buffer<float> label_masses_;

  // Of a batch.
  Buffer<Index> offsets_;
  Buffer<Id> slot_numbers_;
  Buffer<Id> neighbours_;
  Buffer<float> neighbour_weights_;
  DeviceMatrix around_;
  DeviceMatrix d_around_;
  DeviceMatrix d_task_;
};

}  // namespace graphkeel

#pragma once

#include "device/functors/dropout_item.hpp"
#include "embed/keel/train/keel_config.hpp"
#include "embed/keel/train/local_graph.hpp"
#include "learn/nn/masked_linear.hpp"
#include "learn/nn/parameters.hpp"

namespace graphkeel {

/// The encoder's output, and the loss's gradient by it: the link task sets that, and the others
/// add.
struct Encoded {
  GatheredRows unit;
  const float* popularity;
  const float* shown;        // the value that each attribute entry had: 0 if it was hidden
  const float* own_shown;    // likewise of each free vector; null unless every node has one
  ConstView dense;           // the coded dense block
  const float* dense_shown;  // likewise of each of its cells
  View d_unit;
  float* d_popularity;
  float* scratch;  // of n x max(columns, shared negatives) floats, which any task may overwrite
};

/// h = x W (+ table);  z = sum of mix_k * a^k h;  unit = z / |z|;  popularity = <z, direction>.
class Encoder {
 public:
  Encoder(Backend& backend, Parameters& parameters, const KeelConfig& config,
          const LocalGraph& graph, const KeelInputs& inputs);

  /// `message_weights` has a weight for each link, and a last 1 for the self loops.
  Encoded forward(const Buffer<float>& values, const float* message_weights);
  /// For training: inputs are masked, and rows that are fetched at random may be rounded.
  Encoded forward_masked(const float* message_weights, const CounterRng& rng);
  View output() const { return unit_; }
  /// Overwrites the output.
  void backward();

  /// Frees the buffers that only a pass needs, and keeps its output.
  void keep_only_output();
  /// Undoes that. Call it before a pass, outside a step.
  void make_room();

 private:
  Encoder(Backend& backend, Parameters& parameters, const KeelConfig& config,
          const LocalGraph& graph, const CodedAttributes& coded);
  void select_links(const float* message_weights);
  Encoded normalise(const Buffer<float>& values);
  DropHalf table_dropout(bool backward, View table, View rows) const;
  RoundedPropagation rounded_propagation() const;

  Backend& backend_;
  Parameters& parameters_;
  const KeelConfig& config_;
  bool table_only_;
  bool all_in_table_;
  SparseLinear attributes_;
  DenseBlockLinear dense_;
  SparseLinear table_;
  SparsePattern links_;
  SparseView normalised_adjacency_;
  Buffer<Id> table_rows_;  // of each node, if they are the only input
  CounterRng dropout_rng_;
  DeviceMatrix unit_;
  DeviceMatrix d_unit_;
  RoundedKernels* rounded_;  // or null
  /// h, then the scratch. With rounding, h takes half as much, the rounded output follows it, and
  /// the hops overwrite all but h.
  Buffer<float> work_;
  View h_;
  View spare_;
  Buffer<float> length_;
  Buffer<float> popularity_;
  Buffer<float> d_popularity_;
};

}  // namespace graphkeel

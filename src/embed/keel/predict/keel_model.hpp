#pragma once

#include "embed/features/pair_features.hpp"
#include "embed/keel/host_encoder.hpp"

namespace graphkeel {

/// A fitted keel's tensors, checked against its graph. The tensors must outlive it.
struct KeelModel {
  KeelModel(const Tensors& tensors, const GraphData& graph);

  /// Trust times strength: how much each link carries.
  Array<float> link_weights(const GraphData& graph) const;

  /// The embedding's own score, as training has it. It costs nothing to set up.
  Array<float> embedding_scores(std::span<const Pair> pairs, const Context& context) const;

  /// What `features` need, of the graph with these link weights and this embedding. `propagation`
  /// is their normalised_adjacency().
  PairFeatures pair_features(const GraphData& graph, std::span<const Id> features,
                             const Array<float>& weights, const Csr& propagation,
                             const Embedded& vectors, const Context& context) const;
  /// The same of the model as it stands, from the GraphSignals that were `prepared`, if any.
  PairFeatures pair_features(const GraphData& graph, std::span<const Id> features,
                             const Tensors& prepared, const Context& context) const;

  /// The most that the spread attributes take. It goes by the trained nodes, so that adding new
  /// ones leaves the old pairs' features alone.
  Index spread_columns() const { return std::min<Index>(640, 6'000'000 / trained_nodes); }

  EncoderWeights encoder_weights() const {
    return {attribute_vectors, node_table, hop_mix, popularity_direction};
  }
  /// The encoder, on the host, for these link weights.
  Encoding encode(const GraphData& graph, std::span<const float> weights,
                  const Context& context) const;

  /// The one that it was trained in, if that was kept, and else a new one.
  Array<Id> local_order(const GraphData& graph, const Context& context) const;

  KeelInputs inputs;
  Id trained_nodes;  // the nodes after these were added later
  Embedded embedded;
  ConstView attribute_vectors;
  ConstView node_table;
  ConstView hop_mix;
  ConstView popularity_direction;
  float link_scale;
  float link_bias;
  ConstView attribute_head;
  ConstView attribute_bias;
  ConstView label_head;
  ConstView label_bias;
  ConstView own_label_head;
  std::span<const float> trust;
  std::span<const float> running_score;
  Id audit_folds;
  std::span<const Id> order;          // unchecked, and perhaps empty
  SharedArray<Pair> untrained_links;  // held back to the end: they carry messages, and no more
};

}  // namespace graphkeel

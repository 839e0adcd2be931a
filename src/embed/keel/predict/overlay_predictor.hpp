// keel's first stage for the new nodes of an overlay, in time that follows their links.
#pragma once

#include "embed/keel/predict/keel_model.hpp"
#include "learn/nn/hop_sums.hpp"
#include "learn/search/link_predictor.hpp"

namespace graphkeel {

/// What the old nodes pass on to a new one. It takes a propagation over the whole graph.
struct KeelMessages {
  KeelMessages(const KeelModel& model, const GraphData& graph, bool with_spread,
               const Context& context);

  Array<float> scales;  ///< of each node in the normalised_adjacency()
  HopSums vectors;
  HopSums spread;  ///< empty unless a feature reads the spread attributes
};

/// The parts of a fitted keel that score links. All must outlive what is made from them.
struct KeelLinkParts {
  const LinkPredictor& predictor;
  const KeelModel& model;
  const PairWeights& weights;
  const PairFeatures& features;
  const KeelMessages& messages;
};

/// A new node gets the vector that it would have in the grown graph, up to rounding. The old nodes'
/// vectors, degrees and paths stay as they are.
std::unique_ptr<LinkPredictor> keel_over(const KeelLinkParts& parts, GraphPtr laid,
                                         const Context& context);

}  // namespace graphkeel

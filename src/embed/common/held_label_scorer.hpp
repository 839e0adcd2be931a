#pragma once

#include "core/context.hpp"
#include "core/matrix.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// What a Predictor says about labelled nodes that it never trained on, beyond their probabilities.
struct HeldLabelScorer {
  virtual ~HeldLabelScorer() = default;

  /// nodes x labels: the answers for new nodes that have the attributes of these, and no link.
  /// Empty if the model cannot embed new nodes.
  virtual Matrix cold_label_probabilities(std::span<const Id> nodes,
                                          const Context& context) const = 0;

  /// If its probabilities are a mix that was fitted on those nodes, LabelEnsemble::components().
  virtual Matrix label_components(std::span<const Id> /*nodes*/, const Context& /*context*/) const {
    return {};
  }
};

/// The graph, with a copy of each of `nodes` after its own. A copy has attributes, but no link and
/// no label.
GraphData with_cold_copies(const GraphData& graph, std::span<const Id> nodes);

}  // namespace graphkeel

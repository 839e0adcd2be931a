// Labels and quantities as the numbers that the head learns.
#pragma once

#include "labels/features/node_features.hpp"
#include "labels/quantity.hpp"

namespace graphkeel {

/// A node's targets have a column for each output: 1 for a label that it has, or its quantity on a
/// scale. Two classes share one output, that of the second.
class NodeTargets {
 public:
  /// `scale` is null for classes. Both must outlive it.
  NodeTargets(const GraphData& graph, const QuantityScale* scale) : graph_(graph), scale_(scale) {}

  Index outputs() const;

  /// Calls visit(output, target) for each target of a labelled node that may differ from 0.
  template <class Visit>
  void for_each(Id node, const Visit& visit) const {
    if (scale_ != nullptr) visit(0, scale_->target_of(graph_.quantity[node]));
    for (Id label : graph_.labels.of_node.row(node)) {
      if (label >= first_label()) visit(label - first_label(), 1.0F);
    }
  }

  /// nodes x `outputs`.
  Matrix of(std::span<const Id> nodes, std::span<const Id> outputs) const;
  /// Of every output.
  Array<float> means(std::span<const Id> nodes) const;
  KnownTargets known(Array<Id> nodes, std::span<const Id> outputs, Id folds) const;

 private:
  Id first_label() const;

  const GraphData& graph_;
  const QuantityScale* scale_;
};

}  // namespace graphkeel

#pragma once

#include <functional>

#include "labels/targets.hpp"

namespace graphkeel {

/// Some nodes, with the features that a head was fitted on, in its order.
struct FeatureBlock {
  Index first;  ///< its place among all that were asked about
  std::span<const Id> nodes;
  FeatureColumns columns;
  const GraphData& graph;
  const NodeTargets& targets;
  const OwnColumns& own;
  const NodeFeatures& source;
  std::span<const float> prior;  ///< the mean of each output
};

/// What it takes to make a fitted head's features again, for old nodes and for new ones.
struct LabelFeatures {
  /// Throws InputError if the tensors do not fit the graph.
  static LabelFeatures from(const Tensors& saved, const GraphData& graph);
  Tensors tensors() const;

  /// Blocks are small enough for memory. `embeddings` are as NodeFeatures takes them.
  void for_blocks(const GraphData& graph, const NodeTargets& targets, ConstView embeddings,
                  std::span<const Id> nodes, const Context& context,
                  const std::function<void(const FeatureBlock&)>& visit) const;

  OwnColumns own;
  std::vector<std::string> sources;  ///< of feature_sources()
  Array<Pair> paths;                 ///< of relations
  /// Those that have features, regressions and boosted trees of their own, ascending.
  Array<Id> outputs;
  Id folds;  ///< of KnownTargets
  FirstRound first_round = {};
  std::vector<std::string> keys = {};  ///< of the features
};

}  // namespace graphkeel

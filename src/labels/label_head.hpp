// The head that answers about labels and quantities. See docs/labels.md.
#pragma once

#include <optional>

#include "labels/members/member.hpp"
#include "learn/stack/stack.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kLabelHead = "label_stage/";

/// What a quantity needs besides.
struct Intervals {
  QuantityScale scale;
  Forest spread;  ///< predicts the size of a node's residual
  float least_spread;
  Residuals linked;
  Residuals unlinked;  ///< of new nodes without links, whose spread is 1
};

/// A Stack of the first stage and the members. Without members, it only calibrates the first stage.
struct LabelHead {
  /// Throws InputError if the tensors do not fit the graph.
  static LabelHead from(const Tensors& saved, const GraphData& graph);
  Tensors tensors() const;

  /// For each of `nodes`, the probability of each label, or a quantity's value, low and high.
  /// `graph` may have more nodes than the one that it was fitted on.
  Matrix answers(const GraphData& graph, const Predictor& first_stage, std::span<const Id> nodes,
                 const Context& context) const;

  /// As in LabelFeatures. It visits nothing if there are none.
  void for_blocks(const GraphData& graph, const Predictor& first_stage, std::span<const Id> nodes,
                  const Context& context,
                  const std::function<void(const FeatureBlock&)>& visit) const;

  /// `weights` or `cold_weights`, for each of `nodes`.
  std::vector<const Stack*> weights_for(const GraphData& graph, std::span<const Id> nodes) const;

  Id trained_nodes;
  Array<float> shares = {};  ///< the base: the score of each output's mean
  Stack weights = {};
  /// Of a new node without links. It has them yet to come, unlike any that the members have seen,
  /// so its own attributes answer for it.
  Stack cold_weights = {};
  std::optional<LabelFeatures> features = {};
  std::vector<std::unique_ptr<Member>> members = {};  ///< of member_types(); null if unused
  std::optional<Intervals> intervals = {};
};

}  // namespace graphkeel

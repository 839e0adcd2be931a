// The second stage of every answer about labels. See docs/keel.md.
#pragma once

#include <array>
#include <functional>
#include <optional>

#include "labels/features/node_features.hpp"
#include "labels/label_loss.hpp"
#include "labels/quantity.hpp"
#include "learn/training/predictor.hpp"
#include "learn/trees/forest.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kLabelStage = "label_stage/";

/// What is blended: three kinds of boosted trees, the ridges of the first round, the first stage,
/// and the labels' shares.
enum Member : std::uint8_t {
  kAllTrees,
  kOwnTrees,
  kDegreeTrees,
  kGraphRidge,
  kWideRidge,
  kEmbeddingRidge,
  kFirstStage,
  kShares
};
constexpr Index kTreeMembers = kGraphRidge;
inline constexpr std::array kMemberNames = {"trees",       "own_trees",  "degree_trees",
                                            "graph_ridge", "wide_ridge", "embedding_ridge",
                                            "first_stage", "shares"};
inline constexpr std::array kRidgeMembers = {std::pair(kGraphRidge, kGraphInputs),
                                             std::pair(kWideRidge, kWideInputs),
                                             std::pair(kEmbeddingRidge, kEmbeddingInputs)};

/// What a quantity needs besides.
struct Intervals {
  QuantityScale scale;
  Forest spread;  ///< predicts the size of a node's residual
  float least_spread;
  Residuals linked;
  Residuals unlinked;  ///< of new nodes without links, whose spread is 1
};

/// Some nodes, with the features that a stage was fitted on, in its order.
struct FeatureBlock {
  Index first;  ///< its place among all that were asked about
  std::span<const Id> nodes;
  FeatureColumns columns;
  const NodeFeatures& source;
  const KnownTargets& known;
};

struct LabelStage {
  /// Throws InputError if the tensors do not fit the graph.
  static LabelStage from(const Tensors& saved, const GraphData& graph);
  Tensors tensors() const;

  /// For each of `nodes`, the probability of each label, or a quantity's value, low and high.
  /// `graph` may have more nodes than the one that it was fitted on.
  Matrix answers(const GraphData& graph, const Predictor& first_stage, std::span<const Id> nodes,
                 const Context& context) const;

  /// Blocks are small enough for memory.
  void for_blocks(const GraphData& graph, const Predictor& first_stage, std::span<const Id> nodes,
                  const Context& context,
                  const std::function<void(const FeatureBlock&)>& visit) const;

  /// A new node without links has them yet to come, unlike any that the trees have seen. Its own
  /// attributes answer for it.
  bool is_cold(const FeatureBlock& block, Id node) const {
    return node >= trained_nodes && block.source.links().count(node) == 0;
  }
  const std::vector<float>& weights_for(const FeatureBlock& block, Id node) const {
    return is_cold(block, node) ? cold_weights : weights;
  }

  Id trained_nodes;
  OwnColumns own;
  std::vector<Pair> paths;  ///< of relations
  FirstRound first_round;
  std::vector<std::string> keys;                          ///< of the features
  std::array<std::vector<Forest>, kTreeMembers> forests;  ///< an output each, or none if unused
  std::vector<float> shares;   ///< the score of each output's mean, over all known labels
  std::vector<float> weights;  ///< a Member each
  std::vector<float> cold_weights;
  std::optional<Intervals> intervals;
};

/// nodes x outputs: 1 for a label that a node has, or its quantity on the scale.
Matrix targets_of(const GraphData& graph, std::span<const Id> nodes, const QuantityScale* scale);
KnownTargets known_targets(const GraphData& graph, const QuantityScale* scale);

/// A ridge's scores, from the features that hold its predictions; 0 if there are none.
Matrix ridge_scores(const LabelLoss& loss, const FeatureColumns& columns, const char* inputs,
                    std::span<const float> prior);

/// The first stage's answers as a member's scores.
Matrix first_stage_scores(const LabelLoss& loss, ConstView answers, std::span<const float> prior);

}  // namespace graphkeel

// The named features that the head of the labels reads. See docs/labels.md.
#pragma once

#include <map>

#include "labels/features/feature_sources.hpp"
#include "labels/features/neighbourhoods.hpp"
#include "learn/statistics/ridge.hpp"

namespace graphkeel {

/// What is known of the labelled nodes, in folds. A node's features never read its own fold, as its
/// label would come back to it in two hops, and through any regression.
struct KnownTargets {
  /// `values` has a row for each of `nodes`, and a column for each of `names`.
  KnownTargets(Array<Id> nodes, Matrix values, std::vector<std::string> names, Id node_count,
               Id folds);

  /// `folds` for a node that is not labelled.
  Id fold_of(Id node) const { return row_of[node] == kNone ? folds : fold[row_of[node]]; }

  Array<Id> nodes;
  std::vector<std::string> names;
  Array<float> prior;  ///< the mean of each column
  Matrix centred;      ///< the values less the prior
  Id folds;
  Array<Id> fold;    ///< of each row
  Array<Id> row_of;  ///< of each node of the graph, or kNone
};

constexpr Id kMaxLabelFolds = 10;
/// Each fold costs several passes over the graph, so a larger one gets fewer.
inline Id label_folds(Id nodes) { return std::clamp(250'000 / nodes, 5, kMaxLabelFolds); }

/// A first round of predictions, whose values at the neighbours are features. For each kind of
/// input, what ridge_by_fold() gave, or only the last of that.
using FirstRound = std::map<std::string, std::vector<LinearMap>>;

// Its kinds of input.
constexpr const char* kWideInputs = "wide";
constexpr const char* kGraphInputs = "graph";
constexpr const char* kEmbeddingInputs = "embedding";

class NodeFeatures {
 public:
  /// `embeddings` may be empty, and must never have seen a label. All must outlive it.
  NodeFeatures(const GraphData& graph, const OwnColumns& own, ConstView embeddings,
               const Context& context, Array<Pair> paths = {},
               std::span<const std::string> sources = feature_sources());

  /// An estimate of the memory that they take, with at() of so many nodes.
  static Index bytes(const GraphData& graph, Index outputs, Index rows);

  FirstRound fit_first_round(const KnownTargets& known) const;

  /// A row for each of `nodes`. The first columns are graph_features().
  FeatureColumns at(std::span<const Id> nodes, const KnownTargets& known,
                    const FirstRound& first_round) const;

  /// Those that no label enters.
  const std::vector<NodeFeature>& graph_features() const { return columns_.features; }
  const CodedAttributes& wide_inputs() const { return wide_; }
  const Csr& links() const { return around_[0].links; }

 private:
  /// What the labels outside a fold say of `nodes`.
  FeatureColumns label_columns(std::span<const Id> nodes, Id fold, const KnownTargets& known,
                               const FirstRound& first_round) const;
  Matrix predictions(const std::string& inputs, const LinearMap& map) const;

  Context context_;
  std::vector<Neighbourhood> around_;
  RelationPaths paths_;
  Array<bool> labelled_types_;
  CodedAttributes wide_;
  Matrix embeddings_;
  Index table_width_;       // the table's columns come first
  FeatureColumns columns_;  // n rows
};

/// For each output, the place among `keys` of the first round's prediction for the node itself.
/// Empty if it had no such inputs.
Array<Id> prediction_columns(std::span<const std::string> keys, const std::string& inputs,
                             Index outputs);

}  // namespace graphkeel

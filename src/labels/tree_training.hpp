// Growing one output's trees, for as many rounds as held-out labels ask for.
#pragma once

#include "graph/graph_data.hpp"
#include "learn/stack/cross_fit.hpp"
#include "learn/trees/booster.hpp"

namespace graphkeel {

/// Labelled nodes, with a row of features and of targets each.
struct LabelledRows {
  const Attributes& attributes;
  std::span<const Id> nodes;
  ConstView features;
  ConstView targets;
};

/// Rows to train on, and rows that validate that.
struct TreeFold {
  Array<Id> trained;
  Array<Id> watched;
};

struct TreeSpec {
  BoostConfig boost;
  bool logistic = false;
  float base = 0;
  Array<Id> columns = {};  ///< of a FeatureRow
  /// So many other attributes are added: those with the best screening_gains(), in each fold anew.
  Index screened = 0;
  Index max_rows = 0;  ///< beyond it, the commoner value is sampled, and weighs more
  int max_rounds = 600;
  int stride = 5;           ///< rounds between looks at the watched rows
  int patience = 20;        ///< rounds without a gain
  bool keeps_trees = true;  ///< false if only the rounds and the margins are wanted
};

struct GrownTrees {
  Forest forest;  ///< the mean of the folds'
  int rounds = 0;
  /// For each view, after the rounds that it chose: each tune row's mean margin in the folds that
  /// watch it.
  std::vector<Array<float>> margins = {};
};

/// The folds grow in step and stop together. `tune` has the rows that any of them watches. It uses
/// one thread.
GrownTrees grow_trees(const LabelledRows& rows, Index output, const std::vector<TreeFold>& folds,
                      std::span<const Id> tune, const CrossFit& parts, const TreeSpec& spec,
                      std::uint64_t seed);

/// So many rounds on the `trained` rows.
Forest regrow_trees(const LabelledRows& rows, Index output, const Array<Id>& trained, int rounds,
                    const TreeSpec& spec, std::uint64_t seed);

}  // namespace graphkeel

// Which labelled nodes the second stage trains on, and which judge it.
#pragma once

#include "labels/features/node_features.hpp"
#include "labels/tree_training.hpp"

namespace graphkeel {

struct StageRowConfig {
  Index max_rows = 400'000;
  Index max_cells = 10'000'000;  ///< rows times outputs
  Index max_held = 20000;
  double min_validation_rows = 150;  ///< with fewer, the trees are cross-validated,
  Index max_folded_cells = 40000;    ///< unless that is too expensive
  Index folds = 5;                   ///< it divides the folds of KnownTargets
};

/// A row is a place in `nodes`.
struct StageRows {
  /// `given` are a split's `val` nodes. `preferred` ascend, and judge before any others of `known`.
  StageRows(const KnownTargets& known, bool is_binary, std::vector<Id> given,
            std::span<const Id> preferred, std::uint64_t seed, const StageRowConfig& config = {});

  std::vector<Id> nodes;
  Index trainable;  ///< the rows below it; the others are the given ones
  std::vector<TreeFold> folds;
  std::vector<Id> refit;  ///< as grow_trees() takes it
  std::vector<Id> held;   ///< the rows that some fold watches
};

}  // namespace graphkeel

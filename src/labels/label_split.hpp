// Which labelled nodes train the members, which tune their Stack, and which test it.
#pragma once

#include "labels/features/node_features.hpp"
#include "labels/tree_training.hpp"

namespace graphkeel {

struct LabelSplitConfig {
  /// The most tune rows, which have a score for every output.
  static Index max_tune(Index outputs) {
    return std::clamp<Index>(1'000'000 / outputs, 300, 20000);
  }

  Index max_rows = 400'000;
  Index max_cells = 10'000'000;    ///< rows times the outputs that have features
  double min_tune_rows = 150;      ///< with fewer, the members are cross-validated,
  Index max_folded_cells = 40000;  ///< unless that is too expensive
  Index folds = 5;
};

/// A row is a place in `nodes`.
struct LabelSplit {
  /// `known` lacks the `held` nodes. The first `returned` of those may be trained on once they are
  /// scored; the others are a split's `val` nodes. There are `outputs` in all.
  LabelSplit(const KnownTargets& known, std::span<const Id> held, Index returned, Index outputs,
             bool is_binary, std::uint64_t seed, const LabelSplitConfig& config = {});

  Array<Id> nodes;
  Index trainable;  ///< the rows below it; the others are the held ones
  std::vector<TreeFold> folds;
  Array<Id> tune;  ///< the rows that some fold watches, the held ones first
  CrossFit parts;  ///< of those
  /// All that may be trained on in the end; empty if the folds have trained on them.
  Array<Id> refit;
};

/// How `held` nodes are reported. With many, two parts leave each view enough.
CrossFit parts_of(Index held, Index outputs);

}  // namespace graphkeel

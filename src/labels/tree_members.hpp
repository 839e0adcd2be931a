// What each kind of trees reads, and how it grows.
#pragma once

#include "labels/label_stage.hpp"
#include "labels/tree_training.hpp"

namespace graphkeel {

struct TreeMemberConfig {
  BoostConfig of_all = {.depth = 6, .rate = 0.07};
  /// These two stand for what a user would get from XGBoost alone, so they have its defaults, or
  /// nearly: a whole sample, deep trees and every split.
  BoostConfig of_own = {.depth = 6,
                        .bins = 512,
                        .max_exact_cells = 400'000,
                        .rate = 0.3,
                        .l2 = 1,
                        .min_leaf_weight = 0.5,
                        .row_share = 1,
                        .column_share = 1};
  BoostConfig of_degree = {.depth = 1, .bins = 512, .rate = 0.3, .l2 = 1, .row_share = 1};
  Index screened_for_all = 32;  ///< wide attributes
  Index screened_for_own = 256;
  Index max_measurements = 1000;  ///< the own trees read so many without screening
  Index max_shared_outputs = 10;  ///< with more, an output's trees read no other's features
  Index max_cells = 600'000;      ///< the rows of all outputs' trees together,
  Index min_rows = 5000;          ///< within these bounds for each
  Index max_rows = 200'000;
  /// A leaf may hold one value of a quantity, so its trees are noisy. The own ones then learn more
  /// slowly, from samples. With few rows, a round averages several trees, unless folds already do.
  double own_quantity_rate = 0.15;
  double own_quantity_row_share = 0.7;
  Index few_quantities = 5000;
  int trees_with_few = 3;
  /// Thrifty trees learn faster, and leave most principal components to the ridge regressions.
  double thrifty_rate = 0.2;
  Index thrifty_components = 4;
  int thrifty_patience = 10;
  int thrifty_own_rounds = 40;
};

/// All but the loss and the base.
TreeSpec tree_spec(Member member, Id output, Index outputs, std::span<const NodeFeature> features,
                   const Attributes& attributes, const OwnColumns& own,
                   const TreeMemberConfig& config = {});

/// A member's spec, changed to take a fraction of the time where there are many rows.
TreeSpec thriftily(TreeSpec spec, Member member, std::span<const NodeFeature> features,
                   const TreeMemberConfig& config = {});

/// A member's spec, changed to suit a quantity that is known for `rows` nodes.
TreeSpec for_quantity(TreeSpec spec, Member member, Index rows, Index folds,
                      const TreeMemberConfig& config = {});

}  // namespace graphkeel

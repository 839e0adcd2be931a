// A classification tree, whose cost does not grow with the number of classes.
#pragma once

#include "core/csr.hpp"
#include "learn/trees/forest.hpp"

namespace graphkeel {

/// The cases that trees are grown on.
struct ClassCases {
  ConstView numbers;             ///< features x cases; -infinity where a value is unknown
  std::span<const Id> numbered;  ///< the feature of each row of those
  const Csr& flags;              ///< cases x features: those that are above 0
  std::span<const Id> classes;
  Id class_count;
};

/// The gain of the best split of `cases` at a threshold of one row of `all.numbers`.
double split_gain(const ClassCases& all, std::span<const Id> cases, Index row);

/// Grows one tree on `cases`, level by level, until no split gains or it has read `budget` values.
/// It adds a row to `leaves` for each leaf, with the share of each class there. The tree predicts
/// the number of that row.
Forest grow_class_tree(const ClassCases& all, Array<Id> cases, Index budget, Csr& leaves);

}  // namespace graphkeel

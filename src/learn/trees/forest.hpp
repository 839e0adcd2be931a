// Regression trees as flat arrays, so that a saved model does not depend on what grew them.
#pragma once

#include <cmath>
#include <span>
#include <vector>

#include "core/tensors.hpp"

namespace graphkeel {

/// A sum of trees. A row holds a value for each feature, and NaN where that is unknown.
class Forest {
 public:
  struct Node {
    Id feature = kNone;  ///< kNone at a leaf
    Id left = kNone;     ///< for values below the threshold; the right child follows it
    float threshold = 0;
    float value = 0;  ///< of a leaf; at a split, the mean of the leaves below it
    bool missing_left = false;
  };

  explicit Forest(float base = 0) : base_(base) {}
  /// Throws InputError unless they are trees over this many features.
  Forest(const Tensors& saved, Index features);
  Tensors tensors() const;

  /// The root comes first, and children after their parents.
  void add_tree(std::span<const Node> tree);
  /// Adds `weight` times the other's prediction to this one's.
  void add(const Forest& other, float weight);

  float predict(const float* row) const;

  /// Calls credit(feature, change) for each split on the row's paths. The changes sum to the
  /// prediction less the mean prediction (Saabas' attribution).
  template <class Credit>
  void attribute(const float* row, const Credit& credit) const {
    for (Id at : roots_) {
      for (; nodes_[at].feature != kNone;) {
        const auto next = static_cast<Id>(child(nodes_[at], row[nodes_[at].feature]));
        credit(nodes_[at].feature, nodes_[next].value - nodes_[at].value);
        at = next;
      }
    }
  }

 private:
  /// Of a leaf, it is any number.
  static Index child(const Node& node, float value) {
    return Index{node.left} +
           (int{value >= node.threshold} | (int{std::isnan(value)} & int{!node.missing_left}));
  }

  float base_;
  Array<Id> roots_;
  std::vector<Node> nodes_;
};

}  // namespace graphkeel

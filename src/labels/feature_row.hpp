#pragma once

#include <algorithm>
#include <cmath>

#include "core/context.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// What a tree reads of one node: its features, then each of its attributes as it was given. An
/// absent measurement is NaN, and any other absent attribute 0. One thread's, used again.
class FeatureRow {
 public:
  FeatureRow(const Attributes& attributes, Index features)
      : attributes_(attributes), features_(features), row_(features + attributes.count()) {
    for (Id j = 0; j < attributes.count(); ++j) clear(j);
  }

  const float* load(const float* features, Id node) {
    std::copy_n(features, features_, row_.begin());
    if (node_ != kNone) attributes_.for_entries(node_, [&](Id j, float) { clear(j); });
    node_ = node;
    attributes_.for_entries(node, [&](Id j, float value) { row_[features_ + j] = value; });
    return row_.data();
  }

  /// How many nodes make it worth making one.
  static Index grain(const Attributes& attributes) { return 256 + attributes.count() / 16; }

 private:
  void clear(Id j) { row_[features_ + j] = attributes_.is_numeric(j) ? NAN : 0; }

  const Attributes& attributes_;
  Index features_;
  Array<float> row_;
  Id node_ = kNone;
};

/// Calls visit(i, the FeatureRow of nodes[i]), on several threads. `features` has a row for each.
template <class Visit>
void for_feature_rows(const Attributes& attributes, std::span<const Id> nodes, ConstView features,
                      const Context& context, const Visit& visit) {
  context.for_chunks(std::ssize(nodes), FeatureRow::grain(attributes), [&](Index begin, Index end) {
    FeatureRow reader(attributes, features.cols);
    for (Index i = begin; i < end; ++i) visit(i, reader.load(features.row(i), nodes[i]));
  });
}

}  // namespace graphkeel

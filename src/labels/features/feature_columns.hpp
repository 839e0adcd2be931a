#pragma once

#include <string>
#include <vector>

#include "core/matrix.hpp"

namespace graphkeel {

struct NodeFeature {
  std::string key;       ///< in model files: never change what a key computes
  std::string title;     ///< for a person; features that say the same in several columns share one
  Id attribute = kNone;  ///< the node's own attribute that it codes
  Id output = kNone;     ///< the label that it speaks of
  Id component = kNone;  ///< of the wide attributes, that it is or is derived from

  /// A mean or a spread of it.
  NodeFeature derived(const std::string& prefix, std::string new_title) const {
    return {.key = prefix + "/" + key, .title = std::move(new_title), .component = component};
  }
};

/// A column for each feature. Values are finite, and compressed so that their means make sense.
struct FeatureColumns {
  FeatureColumns() = default;
  FeatureColumns(std::vector<NodeFeature> named, Matrix columns)
      : features(std::move(named)), values(std::move(columns)) {}
  FeatureColumns(NodeFeature feature, const Array<float>& column)
      : features{std::move(feature)}, values({column.data(), std::ssize(column), 1}) {}

  std::vector<NodeFeature> features;
  Matrix values;
};

/// The parts must have as many rows each.
inline FeatureColumns side_by_side(const std::vector<FeatureColumns>& parts) {
  std::vector<NodeFeature> features;
  std::vector<ConstView> values;
  for (const FeatureColumns& part : parts) {
    features.insert(features.end(), part.features.begin(), part.features.end());
    values.push_back(part.values);
  }
  return {std::move(features), side_by_side(values)};
}

}  // namespace graphkeel

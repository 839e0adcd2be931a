// The columns that describe a node before any label is known. NodeFeatures adds their means and
// spreads among its neighbours.
#pragma once

#include "labels/features/own_columns.hpp"
#include "labels/features/relation_paths.hpp"

namespace graphkeel {

struct FeatureSourceInputs {
  const GraphData& graph;
  const Csr& links;  ///< its adjacency()
  const OwnColumns& own;
  const CodedAttributes& wide;  ///< OwnColumns::wide_inputs()
  const RelationPaths& paths;
  const Context& context;
};

/// The names of the sources that a new fit uses.
const std::vector<std::string>& feature_sources();

/// The columns of these sources side by side, for every node. Throws InputError for an unknown one.
FeatureColumns source_columns(std::span<const std::string> names,
                              const FeatureSourceInputs& inputs);

}  // namespace graphkeel

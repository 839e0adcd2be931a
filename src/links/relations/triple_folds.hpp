// What the fit of a typed graph hides from itself.
#pragma once

#include "links/relations/fold_queries.hpp"

namespace graphkeel {

struct TripleSplit {
  /// Links that no fold has, in any spelling, shown or hidden. They are only scored. Of a graph
  /// with events, they are events of the last window.
  std::vector<Triple> test;
  /// The last has the latest window and the tuning links. The first has the new nodes.
  std::vector<TripleFold> folds = {};
  /// All links but those of a few new nodes. It only shows how the final scores are distributed.
  TripleFold whole = {};
};

TripleSplit split_for_fit(const GraphData& graph, Index folds, std::uint64_t seed,
                          const RelationFitConfig& config);

}  // namespace graphkeel

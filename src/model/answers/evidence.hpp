// Why two nodes belong together, in terms that a person can check.
#pragma once

#include <span>
#include <vector>

#include "graph/graph_view.hpp"

namespace graphkeel {

/// Each list starts with the rarest, which says the most. The graph must outlive it.
class Evidence {
 public:
  explicit Evidence(const GraphView& graph);

  std::vector<Id> shared_neighbours(Pair pair) const;
  /// Numeric attributes are left out.
  std::vector<Id> shared_attributes(Pair pair) const;

 private:
  const GraphView& graph_;
  const Csr& neighbours_;
  std::vector<Index> holders_;  // of each attribute
};

/// Adds the columns shared_neighbours and shared_attributes, a row for each pair. Times add events
/// and last_event, and a direction adds the same of the reverse link, or else reverse_link.
void add_evidence(Table& table, const GraphView& graph, std::span<const Pair> pairs);

}  // namespace graphkeel

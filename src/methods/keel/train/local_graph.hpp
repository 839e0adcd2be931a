#pragma once

#include <vector>

#include "methods/keel/keel_inputs.hpp"

namespace graphkeel {

/// What the network uploads of a stage: its visible part, with the nodes in another order.
struct LocalGraph {
  /// Node i is node order[i] of `graph`.
  LocalGraph(const GraphData& graph, std::span<const Id> order, const KeelInputs& inputs);

  Id size() const { return static_cast<Id>(table_inputs.rows()); }

  Index table_rows;              ///< of the whole link table
  std::vector<Pair> links;       ///< undirected, ascending
  std::vector<Id> link_rows;     ///< the row of the link table that each is
  std::vector<float> strengths;  ///< of each
  std::vector<std::uint8_t> sides;
  Attributes attributes;
  Labels labels;
  Csr table_inputs;
};

}  // namespace graphkeel

#pragma once

#include "embed/keel/keel_inputs.hpp"

namespace graphkeel {

/// A sample of the links that leave a batch.
struct CutLinks {
  Array<Id> outside;  ///< nodes, by their places in the partition, ascending
  /// (a node of the batch, a place in `outside`): the links, and then a random pair for each.
  Array<Pair> pairs;
  Array<float> strengths;  ///< of the links
  float weight = 1;        ///< each of them
};

/// What the network uploads: the visible part of a fold, or of a batch, with its nodes renumbered.
struct LocalGraph {
  Id size() const { return static_cast<Id>(nodes.size()); }

  Array<Id> nodes;         ///< the number of each in the graph
  Index table_rows = 0;    ///< of the link table
  Array<Pair> links;       ///< undirected, ascending
  Array<Id> link_rows;     ///< the row of the link table that each is
  Array<float> strengths;  ///< of each
  Array<std::uint8_t> sides;
  Attributes attributes;
  Labels labels;
  Csr table_inputs;
  CutLinks cut;
};

/// Node i is node order[i] of `graph`.
LocalGraph local_graph(const GraphData& graph, std::span<const Id> order, const KeelInputs& inputs,
                       const Context& context);

}  // namespace graphkeel

// A graph as the message-passing network reads it.
#pragma once

#include <vector>

#include "core/csr.hpp"
#include "graph/triples.hpp"
#include "labels/features/own_columns.hpp"

namespace graphkeel {

/// The kinds of neighbour that each get a mean of their own: the commonest steps, which tell
/// relations and directions apart, and kNone for all neighbours alike if that leaves any out.
Array<Step> message_channels(const GraphData& graph);

struct MessageGraph {
  /// The inputs are not yet standardised, and no label is marked.
  MessageGraph(const GraphData& graph, const OwnColumns& own, std::span<const Step> channels,
               const Context& context);

  Index size() const { return inputs.rows(); }

  /// 2 x columns: the mean of each input, and 1 / its standard deviation.
  Matrix input_moments() const;
  void standardise(ConstView moments);

  /// The graph on these nodes, in that order. A node keeps at most `most` neighbours of each kind.
  MessageGraph part(std::span<const Id> nodes, Index most) const;

  std::vector<Csr> means;  ///< n x n for each channel; a row's values sum to 1, or it is empty
  Matrix inputs;  ///< a node's own columns, its dense block, and its log degree in each channel
  Matrix marked;  ///< n x (outputs + 1): a labelled node's targets, and then a 1

 private:
  MessageGraph() = default;
};

}  // namespace graphkeel

// A small addition that is laid over a graph, in time that follows the addition alone.
#pragma once

#include "graph/addition.hpp"
#include "graph/graph_view.hpp"

namespace graphkeel {

/// Its guests are the new nodes, and any old sources that have new events. A guest sees all of its
/// own links. No other node sees the new ones, so guests change nothing for each other.
struct Overlay {
  /// Whether the addition is of that kind, and small enough to leave the graph's statistics alone.
  static bool suits(const GraphView& graph, const Addition& addition);

  /// The place of a node among the guests, or kNone.
  Id guest(Id node) const { return neighbours.find(node); }
  bool is_new(Id node) const { return node >= base->size(); }

  GraphPtr base;
  LinkTable links;        ///< all of the guests' rows, old and new
  Array<float> ages;      ///< of those, among the base's events
  RowPatch neighbours;    ///< a row a guest, with the weights that pair_view() would give
  RowPatch known[2];      ///< likewise, by LinkEnd, if the graph is one_way()
  Attributes attributes;  ///< a row for each new node
};

/// A view with the ids and the types of all nodes, and an overlay(). Its `links` and `attributes`
/// are only the base's, and it has no labels. The addition must suit.
GraphPtr laid_over(const GraphPtr& base, const Addition& addition);

}  // namespace graphkeel

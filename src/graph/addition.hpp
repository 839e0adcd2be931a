// Nodes and links that join a graph after it was read.
#pragma once

#include "graph/graph_data.hpp"

namespace graphkeel {

/// Its nodes are numbered on from the graph's.
struct Addition {
  /// Nothing, for this graph.
  static Addition none(const GraphData& graph);

  /// Adds nodes that have neither links nor attributes, a type each.
  void add_bare(const Names& names, std::span<const NodeType> their_types);

  Names nodes;
  Array<NodeType> types;  ///< a node each, or none if the graph has one type
  Attributes attributes;  ///< a row for each node, with the graph's columns
  LinkTable links = {};   ///< those that the graph lacks
  LinkTable loops = {};
  NodeTitles titles = {};
  bool has_guessed_sides = false;  ///< of nodes without links, which a query may overrule
};

/// The types of a graph's nodes, and then `more`.
SharedArray<NodeType> with_more_types(const SharedArray<NodeType>& types,
                                      std::span<const NodeType> more);

/// The graph with the addition: a copy of all that it changes.
GraphData grown(const GraphData& graph, const Addition& addition);

}  // namespace graphkeel

#pragma once

#include "core/shared.hpp"
#include "graph/names.hpp"

namespace graphkeel {

/// What people call the nodes, beside their ids: the names of --name-column. Two may be the same.
struct NodeTitles {
  bool empty() const { return of_node.empty(); }
  /// Empty for a node without one.
  std::string_view of(Id node) const {
    return node < std::ssize(of_node) && of_node[node] != kNone ? texts[of_node[node]] : "";
  }

  /// Those of these nodes, which may be kNone.
  NodeTitles rows_at(std::span<const Id> nodes) const;
  /// With `later` for the nodes from `first` on. Unless `whole`, the texts are
  /// Names::followed_by().
  NodeTitles followed_by(Id first, const NodeTitles& later, bool whole) const;

  Names texts;
  SharedArray<Id> of_node;  ///< a place among those, or kNone; it may end before the last node
};

}  // namespace graphkeel

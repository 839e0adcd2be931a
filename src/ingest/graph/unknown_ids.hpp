#pragma once

#include "graph/graph_data.hpp"

namespace graphkeel {

/// The ids of a query that a graph lacks. They are numbered on from its nodes.
struct UnknownIds {
  Id number(const GraphData& graph, std::string_view id, NodeType type) {
    const Id own = names.add(id);
    if (own == std::ssize(types) && !graph.node_type.empty()) types.push_back(type);
    return graph.size() + own;
  }

  Names names;
  Array<NodeType> types;   ///< an id each, or none if the graph has one type
  bool takes_any = false;  ///< an id whose type nothing shows, which is otherwise an error
};

}  // namespace graphkeel

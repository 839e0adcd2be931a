#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <vector>

namespace graphkeel {

using NodeType = std::uint8_t;

struct Relation {
  std::string name;
  NodeType source_type = 0;
  NodeType target_type = 0;
  bool directed = false;

  /// Whether it can link a node of the first type to one of the second.
  bool joins(NodeType from, NodeType to) const {
    return (from == source_type && to == target_type) ||
           (!directed && to == source_type && from == target_type);
  }

  friend bool operator==(const Relation&, const Relation&) = default;
};

/// The kinds of nodes and links. By default there is one of each.
struct Schema {
  std::vector<std::string> node_types = {"node"};
  std::vector<Relation> relations = {{"link"}};

  static Schema two_sided() { return {{"source", "target"}, {{"link", 0, 1}}}; }

  /// Two types, and one relation between them.
  bool bipartite() const {
    return node_types.size() == 2 && relations.size() == 1 &&
           relations[0].source_type != relations[0].target_type;
  }

  /// Whether any relation joins the types, either way.
  bool joins(NodeType a, NodeType b) const {
    return std::ranges::any_of(
        relations, [&](const Relation& each) { return each.joins(a, b) || each.joins(b, a); });
  }

  friend bool operator==(const Schema&, const Schema&) = default;
};

}  // namespace graphkeel

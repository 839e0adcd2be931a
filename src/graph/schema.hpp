#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace graphkeel {

using NodeType = std::uint8_t;

/// Between a node's type and its own id, as in `user:17`.
constexpr char kTypeMark = ':';
/// Between a type and its column, as in `film.year`.
constexpr char kColumnMark = '.';

/// What `prefix-sides` puts before the ids of each side.
constexpr std::string_view kSidePrefixes[] = {"source:", "target:"};

struct Relation {
  std::string name;
  NodeType source_type = 0;
  NodeType target_type = 0;
  bool directed = false;
  bool untimed = false;  ///< no events, though other relations are: its rows have the first time

  /// Whether its two ends play different parts.
  bool oriented() const { return directed || source_type != target_type; }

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

  /// More kinds than a plain or a bipartite graph has. Code that knows nothing of relations sees
  /// such a graph as undirected, with several rows for some pairs.
  bool heterogeneous() const {
    return relations.size() > 1 || (node_types.size() > 1 && !bipartite());
  }

  /// Whether the user named the relations, so that answers do too.
  bool typed() const { return heterogeneous() || relations[0].name != Schema().relations[0].name; }

  /// Whether any relation joins the types, either way.
  bool joins(NodeType a, NodeType b) const {
    return std::ranges::any_of(
        relations, [&](const Relation& each) { return each.joins(a, b) || each.joins(b, a); });
  }

  friend bool operator==(const Schema&, const Schema&) = default;
};

}  // namespace graphkeel

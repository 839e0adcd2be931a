#pragma once

#include <memory>
#include <string>
#include <vector>

#include "core/csr.hpp"
#include "graph/names.hpp"
#include "graphkeel/graph.hpp"

namespace graphkeel {

/// Saved in model files: never renumber.
enum class AttributeKind : std::uint8_t {
  presence = 0,  // words, flags, counts, one-hot categories: entries are positive, absent is 0
  numeric = 1,   // a measurement: an entry may be 0 or negative, absent is unknown
};

struct Attributes {
  Names names;
  std::vector<AttributeKind> kinds;
  Csr values;  // n x f, as the user gave them

  Id count() const { return names.size(); }
  bool is_numeric(Id attribute) const { return kinds[attribute] == AttributeKind::numeric; }
};

struct Labels {
  Names names;
  Csr of_node;  // n x c; an empty row is an unlabelled node
  bool multi = false;

  Id count() const { return names.size(); }
};

/// Saved in model files: never renumber.
enum class Split : std::uint8_t { none = 0, train = 1, val = 2, test = 3 };

/// From this many nodes on, a graph is treated as one whose epochs are dear and steady.
constexpr Id kLargeGraph = 50000;

/// Nodes, attributes and labels are numbered in the sorted order of their ids, so nothing depends
/// on the order of the input. Nodes added to a fitted model come after the old ones.
struct GraphData {
  Names nodes;
  std::vector<Pair> links;         // first < second, ascending, distinct
  std::vector<float> weights;      // a link each, never 0; empty when all are 1
  Attributes attributes;           // n rows even when there are none
  Labels labels;                   // likewise
  std::vector<Split> split;        // a node each; empty without a split file
  std::vector<std::uint8_t> side;  // a node each, 0 source and 1 target; empty unless bipartite
  /// JSON, owned by io/: what was decided about the inputs, for `inspect` and for new nodes.
  std::string reading = "{}";

  Id size() const { return nodes.size(); }
  Index link_count() const { return std::ssize(links); }
  bool bipartite() const { return !side.empty(); }
  /// Whether a link between the two could exist.
  bool may_link(Id a, Id b) const { return bipartite() ? side[a] != side[b] : a != b; }
  /// A link as it is shown: the source first if there are sides, else the lower number.
  Pair as_given(Pair link) const {
    if (!bipartite()) return ordered(link);
    return side[link.first] == 0 ? link : Pair{link.second, link.first};
  }
};

/// n x n and symmetric, with a value from `link_values` (1 if empty) in both cells of each link.
Csr adjacency(const GraphData& graph, std::span<const float> link_values = {});

/// All nodes; in a bipartite graph, the sources first.
std::vector<Id> sources_then_targets(const GraphData& graph);

/// The way between the public Graph and its data.
struct GraphAccess {
  static const std::shared_ptr<const GraphData>& data(const Graph& graph) { return graph.data_; }
  static Graph wrap(GraphData data) {
    return Graph(std::make_shared<const GraphData>(std::move(data)));
  }
};

}  // namespace graphkeel

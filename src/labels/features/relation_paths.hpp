// Means along one relation, or along two in a row.
#pragma once

#include <map>

#include "core/context.hpp"
#include "graph/triples.hpp"
#include "labels/features/feature_columns.hpp"

namespace graphkeel {

/// A path is a Pair of steps, of which the second may be kNone. These are the few single steps, and
/// the few pairs, that most labelled nodes take. None unless the graph is heterogeneous.
Array<Pair> common_paths(const GraphData& graph);

/// Throws InputError unless the graph has their steps.
void check_paths(std::span<const Pair> paths, const GraphData& graph);

class RelationPaths {
 public:
  /// The graph must outlive it.
  RelationPaths(const GraphData& graph, Array<Pair> paths);

  const Array<Pair>& all() const { return paths_; }
  static std::string key_of(Pair path);
  /// A plural noun: "film nodes via rated", "nodes via cites (reversed) and cites".
  std::string title_of(Pair path) const;
  NodeType end_of(Pair path) const;

  /// Each node's number of links by each step that a path has.
  FeatureColumns link_counts() const;

  /// For each node, the mean of `rows` over the ends of the path from it.
  Matrix means(Pair path, ConstView rows, const Context& context) const;
  /// For each node, the mean over the starts of the paths that end at it.
  Matrix means_back(Pair path, ConstView rows, const Context& context) const;

 private:
  const GraphData& graph_;
  Array<Pair> paths_;
  std::map<Step, Csr> links_;  // of their steps, both ways
};

}  // namespace graphkeel

// The short paths between two nodes, with those through hubs counting less.
#pragma once

#include <span>

#include "core/patched_rows.hpp"

namespace graphkeel {

struct alignas(16) Paths {
  float allocation = 0;   // over shared neighbours k: 1 / degree_k
  float adamic_adar = 0;  // over shared neighbours k: 1 / log degree_k
  // Over walks i - k - l - j: 1 / sqrt(degree_k degree_l).
  float three_hop = 0;       // where neither k nor l is a hub
  float three_hop_hubs = 0;  // the other walks, estimated from a sample

  bool any() const { return allocation + three_hop + three_hop_hubs > 0; }
};

struct PathConfig {
  bool three_hops = true;
  /// A node with more links is a hub. Walks pass about this many of a hub's links, each of which
  /// stands for those left out, so that their cost does not grow with its degree.
  Index hub_degree = 128;
};

class PathCounts {
 public:
  PathCounts() = default;
  explicit PathCounts(Csr neighbours, const PathConfig& config = {});

  const Csr& neighbours() const { return neighbours_; }

  Paths between(Pair pair) const;
  /// The same for many pairs that have one first end, whose surroundings are then walked once.
  /// `new_nodes` has the neighbours of any ends that the graph lacks. No path passes those.
  void between(std::span<const Pair> pairs, std::span<Paths> paths,
               const RowPatch* new_nodes = nullptr) const;
  /// Adds the paths from `source` to each node.
  void add_from(Id source, std::span<Paths> paths) const;

 private:
  /// Calls offered(l) for each node l that is one or two links from a source with these
  /// `neighbours`, and adds to the result what l adds to its paths to each of l's neighbours.
  template <class Offered>
  void walk_from(std::span<const Id> neighbours, const Offered& offered) const;

  Csr neighbours_;
  /// The links k - l that may be the middle of a walk, with what such a walk counts.
  Csr middles_;
  Csr hub_middles_;
  Array<Paths> through_;  // what a node adds as a shared neighbour
};

}  // namespace graphkeel

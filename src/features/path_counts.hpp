// The short paths between two nodes, with those through hubs counting less.
#pragma once

#include <span>
#include <vector>

#include "core/csr.hpp"

namespace graphkeel {

struct Paths {
  float allocation = 0;   // over shared neighbours k: 1 / degree_k
  float adamic_adar = 0;  // over shared neighbours k: 1 / log degree_k
  float three_hop = 0;    // over walks i - k - l - j: 1 / sqrt(degree_k degree_l)
};

class PathCounts {
 public:
  explicit PathCounts(Csr neighbours);

  const Csr& neighbours() const { return neighbours_; }

  Paths between(Pair pair) const;
  /// The same for many pairs that have one first end, whose surroundings are then walked once.
  void between(std::span<const Pair> pairs, std::span<Paths> paths) const;
  /// Adds the paths from `source` to each node.
  void add_from(Id source, std::span<Paths> paths) const;

 private:
  Csr neighbours_;
  /// The neighbours that a three-hop walk may pass, with 1 / sqrt(degree). Hubs are left out: they
  /// would add little and cost the most.
  Csr passable_;
  std::vector<Paths> through_;  // what a node adds as a shared neighbour
};

}  // namespace graphkeel

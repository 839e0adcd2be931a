// The all-pairs term of t-SNE's gradient, by Barnes and Hut's approximation.
#pragma once

#include <span>
#include <vector>

#include "core/array.hpp"
#include "core/context.hpp"
#include "core/types.hpp"

namespace graphkeel {

struct Point {
  float x = 0;
  float y = 0;
};

/// A k-d tree over points of the plane. The points of a leaf share one walk through the tree, so
/// that the sums run over all of them at once in vector registers.
class RepulsionTree {
 public:
  /// Groups the points by place. Moving them afterwards makes `forces` slower, but no less exact.
  explicit RepulsionTree(std::span<const Point> points);

  /// With w = 1 / (1 + |y_i - y_j|^2), sets forces[i] = sum_j w^2 (y_i - y_j), and returns the sum
  /// of w over all i != j.
  double forces(std::span<const Point> points, std::span<Point> forces, const Context& context);

 private:
  static constexpr Id kLeafSize = 16;

  /// Cells are in preorder: the first child follows its parent, and the second follows the first's
  /// subtree.
  struct Cell {
    Id begin = 0;  // in order_
    Id end = 0;
    Id after = 0;  // the first cell outside this subtree
    Point centre;
    Point low;
    Point high;

    Id size() const { return end - begin; }
    bool is_leaf() const { return size() <= kLeafSize; }
  };

  void split(std::span<const Point> points, Id begin, Id end);
  void measure_cells(std::span<const Point> points);
  double leaf_forces(const Cell& leaf, std::span<Point> forces) const;

  Array<Id> order_;
  Array<Point> placed_;  // the points in that order
  std::vector<Cell> cells_;
  Array<Id> leaves_;
};

}  // namespace graphkeel

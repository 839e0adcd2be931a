#include "report/map/repulsion.hpp"

#include <algorithm>
#include <array>
#include <numeric>

namespace graphkeel {
namespace {

/// A cell acts as one mass when its diagonal is under this share of its distance.
constexpr float kOpeningAngle = 0.7F;

Point lower(Point a, Point b) { return {std::min(a.x, b.x), std::min(a.y, b.y)}; }
Point upper(Point a, Point b) { return {std::max(a.x, b.x), std::max(a.y, b.y)}; }
float squared_length(float x, float y) { return x * x + y * y; }

}  // namespace

RepulsionTree::RepulsionTree(std::span<const Point> points)
    : order_(points.size()), placed_(points.size()) {
  std::iota(order_.begin(), order_.end(), 0);
  if (!points.empty()) split(points, 0, static_cast<Id>(points.size()));
}

void RepulsionTree::split(std::span<const Point> points, Id begin, Id end) {
  const auto self = static_cast<Id>(cells_.size());
  cells_.push_back({begin, end});
  if (cells_[self].is_leaf()) {
    leaves_.push_back(self);
  } else {
    Point low = points[order_[begin]];
    Point high = low;
    for (Id at = begin; at < end; ++at) {
      low = lower(low, points[order_[at]]);
      high = upper(high, points[order_[at]]);
    }
    const auto axis = high.x - low.x > high.y - low.y ? &Point::x : &Point::y;
    // A whole number of leaves goes to the left, so every leaf but the last is full.
    const Id middle = begin + static_cast<Id>(chunk_count(end - begin, kLeafSize)) / 2 * kLeafSize;
    std::nth_element(order_.begin() + begin, order_.begin() + middle, order_.begin() + end,
                     [&](Id a, Id b) { return points[a].*axis < points[b].*axis; });
    split(points, begin, middle);
    split(points, middle, end);
  }
  cells_[self].after = static_cast<Id>(cells_.size());
}

void RepulsionTree::measure_cells(std::span<const Point> points) {
  for (std::size_t at = 0; at < order_.size(); ++at) placed_[at] = points[order_[at]];
  for (Index self = std::ssize(cells_) - 1; self >= 0; --self) {
    Cell& cell = cells_[self];
    cell.centre = {};
    cell.low = cell.high = placed_[cell.begin];
    const auto include = [&](Point centre, Point low, Point high, Id size) {
      const float share = static_cast<float>(size) / static_cast<float>(cell.size());
      cell.centre = {cell.centre.x + share * centre.x, cell.centre.y + share * centre.y};
      cell.low = lower(cell.low, low);
      cell.high = upper(cell.high, high);
    };
    if (cell.is_leaf()) {
      for (Id at = cell.begin; at < cell.end; ++at)
        include(placed_[at], placed_[at], placed_[at], 1);
    } else {
      for (const Cell* child : {&cells_[self + 1], &cells_[cells_[self + 1].after]}) {
        include(child->centre, child->low, child->high, child->size());
      }
    }
  }
}

double RepulsionTree::leaf_forces(const Cell& leaf, std::span<Point> forces) const {
  using Lanes = std::array<float, kLeafSize>;
  Lanes x = {};
  Lanes y = {};
  for (Id lane = 0; lane < leaf.size(); ++lane) {
    x[lane] = placed_[leaf.begin + lane].x;
    y[lane] = placed_[leaf.begin + lane].y;
  }
  Lanes force_x = {};
  Lanes force_y = {};
  Lanes weight = {};
  const auto push_from = [&](Point source, float mass) {
    for (Id lane = 0; lane < kLeafSize; ++lane) {
      const float dx = x[lane] - source.x;
      const float dy = y[lane] - source.y;
      const float w = 1 / (1 + squared_length(dx, dy));
      weight[lane] += mass * w;
      force_x[lane] += mass * w * w * dx;
      force_y[lane] += mass * w * w * dy;
    }
  };

  for (Index at = 0; at < std::ssize(cells_);) {
    const Cell& cell = cells_[at];
    const Point nearest = upper(leaf.low, lower(cell.centre, leaf.high));
    // w is flat below a distance of about a half, so a cell that small is never worth opening.
    const float reach =
        0.25F + squared_length(cell.centre.x - nearest.x, cell.centre.y - nearest.y);
    const float extent = squared_length(cell.high.x - cell.low.x, cell.high.y - cell.low.y);
    if (extent < kOpeningAngle * kOpeningAngle * reach) {
      push_from(cell.centre, static_cast<float>(cell.size()));
      at = cell.after;
      continue;
    }
    if (cell.is_leaf()) {
      for (Id other = cell.begin; other < cell.end; ++other) push_from(placed_[other], 1);
    }
    ++at;
  }

  double total = 0;
  for (Id lane = 0; lane < leaf.size(); ++lane) {
    forces[order_[leaf.begin + lane]] = {force_x[lane], force_y[lane]};
    total += weight[lane] - 1;  // a point meets itself with w = 1
  }
  return total;
}

double RepulsionTree::forces(std::span<const Point> points, std::span<Point> forces,
                             const Context& context) {
  measure_cells(points);
  Array<double> totals(leaves_.size());
  context.for_each(std::ssize(leaves_), 16,
                   [&](Index leaf) { totals[leaf] = leaf_forces(cells_[leaves_[leaf]], forces); });
  return std::accumulate(totals.begin(), totals.end(), 0.0);
}

}  // namespace graphkeel

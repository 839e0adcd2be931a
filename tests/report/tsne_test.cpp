#include "report/map/tsne.hpp"

#include <algorithm>
#include <cstring>

#include "graph/names.hpp"
#include "learn/blobs.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

Array<Point> laid_out(ConstView points, const Context& context) {
  const Matrix unit = unit_length_rows(points, context);
  const Index count = tsne_neighbour_count(points.rows);
  return tsne(unit, nearest_rows(unit, all_ids(points.rows), count, context), 0, context);
}

double gap_between(Point a, Point b) { return std::hypot(a.x - b.x, a.y - b.y); }

Index nearest_place(const Array<Point>& places, Index own) {
  const auto gap = [&](Id other) {
    return other == own ? 1e30 : gap_between(places[own], places[other]);
  };
  return std::ranges::min(all_ids(std::ssize(places)), {}, gap);
}

TEST(Repulsion, IsCloseToTheExactSums) {
  Random random(0, "test");
  for (const double spread : {1e-3, 1.0, 30.0}) {
    Array<Point> points(603);
    for (Point& point : points) {
      point = {static_cast<float>(spread * random.normal()),
               static_cast<float>(spread * random.normal())};
    }
    Array<Point> forces(points.size());
    const double total = RepulsionTree(points).forces(points, forces, Context(1));
    double exact_total = 0;
    double error = 0;
    double size = 0;
    for (std::size_t i = 0; i < points.size(); ++i) {
      Point exact;
      for (const Point other : points) {
        const auto w = static_cast<float>(1 / (1 + std::pow(gap_between(points[i], other), 2)));
        exact.x += w * w * (points[i].x - other.x);
        exact.y += w * w * (points[i].y - other.y);
        exact_total += w;
      }
      error += gap_between(exact, forces[i]);
      size += gap_between(exact, {});
    }
    EXPECT_NEAR(total / (exact_total - 603), 1, 0.02) << spread;
    EXPECT_LT(error / size, 0.03) << spread;
  }
}

TEST(Tsne, KeepsBlobsApart) {
  const Blobs blobs = make_blobs(400, 8, 16);
  const Array<Point> places = laid_out(blobs.points, Context(1));
  for (Index i = 0; i < 400; ++i) EXPECT_EQ(blobs.blob[nearest_place(places, i)], blobs.blob[i]);
}

TEST(Tsne, UnrollsACurveThatProjectionFolds) {
  Matrix curve(300, 12);  // six circles at once: any two axes show it crossing itself
  for (Index i = 0; i < curve.rows(); ++i) {
    for (Index j = 0; j < curve.cols(); ++j) {
      curve(i, j) = static_cast<float>(
          std::sin(0.02 * static_cast<double>(i * ((j >> 1) + 1)) + 1.57 * static_cast<double>(j)));
    }
  }
  const Array<Point> places = laid_out(curve, Context(1));
  Index in_order = 0;
  for (Index i = 0; i < curve.rows(); ++i)
    in_order += std::abs(nearest_place(places, i) - i) <= 2 ? 1 : 0;
  EXPECT_GE(in_order, 294);
}

TEST(Tsne, IsTheSameAtAnyThreadCount) {
  const Blobs blobs = make_blobs(600, 3, 5);
  const Array<Point> one = laid_out(blobs.points, Context(1));
  const Array<Point> three = laid_out(blobs.points, Context(3));
  EXPECT_EQ(std::memcmp(one.data(), three.data(), one.size() * sizeof(Point)), 0);
}

TEST(Tsne, PlacesFewOrEqualRows) {
  for (const Index rows : {1, 2, 3, 17, 120}) {
    for (const Point place : laid_out(Matrix(rows, 1), Context(1))) {
      EXPECT_TRUE(std::isfinite(place.x) && std::isfinite(place.y)) << rows;
    }
  }
}

}  // namespace
}  // namespace graphkeel

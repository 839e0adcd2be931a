// The artificial data of the RRGE paper: points from a mixture of Gaussians, and two kinds of link.
#include <cmath>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "ingest/datasets/datasets.hpp"
#include "ingest/datasets/planted.hpp"

namespace graphkeel {
namespace {

constexpr Index kGaussians = 4;
constexpr Index kPointSize = 20;

double distance_between(const float* a, const float* b) {
  double squares = 0;
  for (Index j = 0; j < kPointSize; ++j) squares += (a[j] - b[j]) * (a[j] - b[j]);
  return std::sqrt(squares);
}

/// Point i is A mu_(i mod 4) plus standard noise, with A 20 x 5; then all are scaled by one factor
/// to a mean length of 4.
Matrix mixture_points(Index count, Random& random) {
  constexpr Index kLatent = 5;
  const auto normals = [&](Index rows, Index cols) {
    Matrix drawn(rows, cols);
    for (float& value : std::span(drawn.row(0), rows * cols))
      value = static_cast<float>(random.normal());
    return drawn;
  };
  const Matrix map = normals(kPointSize, kLatent);
  const Matrix centres = normals(kGaussians, kLatent);
  Matrix points = normals(count, kPointSize);
  const Matrix origin(1, kPointSize);
  double lengths = 0;
  for (Index i = 0; i < count; ++i) {
    for (Index j = 0; j < kPointSize; ++j) {
      for (Index k = 0; k < kLatent; ++k) points(i, j) += map(j, k) * centres(i % kGaussians, k);
    }
    lengths += distance_between(points.row(i), origin.row(0));
  }
  for (float& value : std::span(points.row(0), count * kPointSize))
    value *= static_cast<float>(4 * static_cast<double>(count) / lengths);
  return points;
}

/// draw(i, j) gives the weight of a pair, or 0.
template <class Draw>
std::vector<DatasetFile> mixture_files(Matrix points, bool weighted, const Draw& draw) {
  std::vector<Index> nodes;
  std::vector<std::string> labels;
  std::vector<Index> links[3];
  for (Index i = 0; i < points.rows(); ++i) {
    nodes.push_back(i);
    labels.push_back(community_name(static_cast<Id>(i % kGaussians)));
    for (Index j = i + 1; j < points.rows(); ++j) {
      const Index weight = draw(i, j);
      if (weight == 0) continue;
      links[0].push_back(i);
      links[1].push_back(j);
      links[2].push_back(weight);
    }
  }
  std::vector<DatasetFile> files;
  files.push_back(two_columns("edges.csv", "source", links[0], "target", links[1]));
  if (weighted) files[0].table.columns.push_back({"weight", links[2]});
  files.push_back(
      {"features.csv",
       {{{"node", nodes},
         {"x", Vectors{{points.storage(), points.row(0)}, points.rows(), kPointSize}}}}});
  files.push_back(two_columns("labels.csv", "node", nodes, "label", labels));
  return files;
}

std::vector<DatasetFile> bernoulli_files(const Settings& settings) {
  Random random(settings.integer("seed"), "mixture");
  const double inside = settings.number("inside");
  const double across = settings.number("across");
  return mixture_files(
      mixture_points(settings.integer("nodes"), random), false, [&](Index i, Index j) {
        return random.uniform() < (i % kGaussians == j % kGaussians ? inside : across) ? 1 : 0;
      });
}

/// The mean weight is 1 for every pair; only its variance falls with the distance.
std::vector<DatasetFile> categorical_files(const Settings& settings) {
  Random random(settings.integer("seed"), "mixture");
  const Matrix points = mixture_points(settings.integer("nodes"), random);
  double furthest = 0;
  for (Index i = 0; i < points.rows(); ++i) {
    for (Index j = 0; j < i; ++j)
      furthest = std::max(furthest, distance_between(points.row(i), points.row(j)));
  }
  return mixture_files(Matrix(points.view()), true, [&](Index i, Index j) {
    const double other = 0.1 / (1 + distance_between(points.row(i), points.row(j)) / furthest);
    const double drawn = random.uniform();
    return drawn >= other ? 1 : (drawn < other / 2 ? 0 : 2);
  });
}

OptionSpecs mixture_options() {
  return {{"nodes", 200, "The number of nodes", 8, 10000},
          {"seed", Index{0}, "The seed of every random choice", 0}};
}

}  // namespace

Dataset bernoulli_dataset() {
  OptionSpecs options = mixture_options();
  options.push_back({"inside", 0.05, "The chance of a link within a cluster", 0, 1});
  options.push_back({"across", 0.02, "The chance of a link, an outlier, between clusters", 0, 1});
  return {"rrge-bernoulli", options, bernoulli_files};
}

Dataset categorical_dataset() { return {"rrge-categorical", mixture_options(), categorical_files}; }

}  // namespace graphkeel

#include "report/map/tsne.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numeric>

#include "core/csr.hpp"
#include "core/random.hpp"

namespace graphkeel {
namespace {

constexpr Index kPerplexity = 30;
constexpr Index kNeighboursPerPerplexity = 3;
constexpr int kExaggeratedSteps = 200;
constexpr int kTsneSteps = 700;
constexpr float kExaggeration = 12;
constexpr int kStepsPerTree = 10;

/// Replaces squared distances d by p ~ exp(-beta d), with beta chosen to give the perplexity.
void to_probabilities(std::span<float> row, double perplexity) {
  if (row.empty()) return;
  const float least = std::ranges::min(row);
  const Array<float> distances(row.begin(), row.end());
  double low = -30;  // the bounds of log beta
  double high = 30;
  float total = 0;
  for (int halving = 0; halving < 18; ++halving) {
    const auto beta = static_cast<float>(std::exp((low + high) / 2));
    float energy = 0;
    total = 0;
    for (std::size_t j = 0; j < row.size(); ++j) {
      row[j] = std::exp(-beta * (distances[j] - least));
      total += row[j];
      energy += row[j] * beta * (distances[j] - least);
    }
    const bool too_wide = std::log(total) + energy / total > std::log(perplexity);
    (too_wide ? low : high) = (low + high) / 2;
  }
  for (float& p : row) p /= total;
}

/// P = (C + C') / 2n, where row i of C is the chance that i picks each of its neighbours.
Csr joint_probabilities(std::span<const Ranking> nearest, const Context& context) {
  const Index count = std::ssize(nearest);
  Csr chances;
  chances.cols = count;
  for (Ranking row : nearest) {
    std::ranges::sort(row, {}, &Scored::id);
    for (const auto [other, cosine] : row) chances.add(other, 2 - 2 * cosine);
    chances.end_row();
  }
  context.for_each(count, 256, [&](Index i) {
    const std::span<float> row(chances.values.data() + chances.offsets[i], chances.count(i));
    to_probabilities(row,
                     std::max(1.0, static_cast<double>(row.size()) / kNeighboursPerPerplexity));
  });
  const Csr reverse = chances.transposed();
  Csr joint;
  joint.cols = count;
  Array<float> sums(count);
  Array<Id> others;
  for (Id i = 0; i < count; ++i) {
    for (const Csr* half : {&std::as_const(chances), &reverse}) {
      for (Index at = half->offsets[i]; at < half->offsets[i + 1]; ++at) {
        sums[half->columns[at]] += half->values[at] / static_cast<float>(2 * count);
      }
    }
    others.clear();
    std::ranges::set_union(chances.row(i), reverse.row(i), std::back_inserter(others));
    for (Id other : others) {
      // Smaller chances move nothing, and their products would be slow subnormal numbers.
      const float chance = std::exchange(sums[other], 0);
      if (chance * static_cast<float>(count) > 1e-8F) joint.add(other, chance);
    }
    joint.end_row();
  }
  return joint;
}

/// Subtracts from `values` their part along `unit`.
void remove_part_along(Array<double>& values, const Array<double>& unit) {
  const double part = std::inner_product(values.begin(), values.end(), unit.begin(), 0.0);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] -= part * unit[i];
}

/// The first two principal components, by power iteration. Starting from them keeps the large
/// shapes of the data (Kobak and Linderman, 2021).
Array<Point> principal_start(ConstView points, std::uint64_t seed) {
  Random random(seed, "t-SNE start");
  const double root = std::sqrt(static_cast<double>(points.rows));
  std::vector<Array<double>> found = {Array<double>(points.rows, 1 / root)};
  for (int component = 0; component < 2; ++component) {
    Array<double> axis(points.cols);
    for (double& entry : axis) entry = random.normal();
    Array<double> scores(points.rows);
    for (int step = 0; step < 20; ++step) {
      for (Index i = 0; i < points.rows; ++i) {
        scores[i] = std::inner_product(axis.begin(), axis.end(), points.row(i), 0.0);
      }
      for (const auto& earlier : found) remove_part_along(scores, earlier);
      const double length =
          std::sqrt(std::inner_product(scores.begin(), scores.end(), scores.begin(), 1e-20));
      std::ranges::fill(axis, 0);
      for (Index i = 0; i < points.rows; ++i) {
        scores[i] /= length;
        for (Index j = 0; j < points.cols; ++j) axis[j] += scores[i] * points(i, j);
      }
    }
    found.push_back(std::move(scores));
  }
  // The spread is 1e-4. A little noise parts equal rows.
  const auto coordinate = [&](double score) {
    return static_cast<float>(1e-4 * root * score + 1e-6 * random.normal());
  };
  Array<Point> start(points.rows);
  for (Index i = 0; i < points.rows; ++i)
    start[i] = {coordinate(found[1][i]), coordinate(found[2][i])};
  return start;
}

/// sum_j p_ij (y_i - y_j) / (1 + |y_i - y_j|^2)
Point attraction(const Csr& joint, const Array<Point>& places, Index i) {
  Point sum;
  for (Index at = joint.offsets[i]; at < joint.offsets[i + 1]; ++at) {
    const float dx = places[i].x - places[joint.columns[at]].x;
    const float dy = places[i].y - places[joint.columns[at]].y;
    const float pull = joint.values[at] / (1 + dx * dx + dy * dy);
    sum = {sum.x + pull * dx, sum.y + pull * dy};
  }
  return sum;
}

/// One coordinate's momentum, and its rate, which grows while the gradient keeps its sign.
struct Motion {
  float velocity = 0;
  float gain = 1;

  float advance(float gradient, float rate, float momentum) {
    gain = velocity * gradient < 0 ? gain + 0.2F : std::max(0.8F * gain, 0.01F);
    velocity = std::clamp(momentum * velocity - rate * gain * gradient, -5.0F, 5.0F);
    return velocity;
  }
};

}  // namespace

Index tsne_neighbour_count(Index count) {
  return std::min(kNeighboursPerPerplexity * kPerplexity, count - 1);
}

Array<Point> tsne(ConstView points, std::span<const Ranking> nearest, std::uint64_t seed,
                  const Context& context) {
  const Index count = points.rows;
  if (count < 2) return Array<Point>(count);
  const Stopwatch stopwatch;
  const Csr joint = joint_probabilities(nearest, context);
  Array<Point> places = principal_start(points, seed);
  Array<Point> moved(count);
  Array<Point> repulsion(count);
  std::vector<std::array<Motion, 2>> motions(count);
  RepulsionTree tree(places);

  for (int step = 0; step < kTsneSteps; ++step) {
    context.stop_if_cancelled();
    const bool early = step < kExaggeratedSteps;
    const float exaggeration = early ? kExaggeration : 1;
    const float momentum = early ? 0.5F : 0.8F;
    const float rate = static_cast<float>(count) / exaggeration;  // Belkina and others, 2019
    if (step == kExaggeratedSteps) std::ranges::fill(motions, std::array<Motion, 2>());
    if (step % kStepsPerTree == 0) tree = RepulsionTree(places);

    const auto normaliser =
        static_cast<float>(std::max(tree.forces(places, repulsion, context), 1e-9));
    context.for_each(count, 256, [&](Index i) {
      const Point pull = attraction(joint, places, i);
      const Point gradient = {exaggeration * pull.x - repulsion[i].x / normaliser,
                              exaggeration * pull.y - repulsion[i].y / normaliser};
      moved[i] = {places[i].x + motions[i][0].advance(gradient.x, rate, momentum),
                  places[i].y + motions[i][1].advance(gradient.y, rate, momentum)};
    });
    places.swap(moved);
    context.report({"mapping", step + 1, kTsneSteps, stopwatch.seconds()});
  }
  return places;
}

}  // namespace graphkeel

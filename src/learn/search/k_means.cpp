#include "learn/search/k_means.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>

#include "core/errors.hpp"
#include "core/lanes.hpp"
#include "core/random.hpp"
#include "core/text.hpp"
#include "device/backend.hpp"

namespace graphkeel {
namespace {

float squared_distance(const float* a, const float* b, Index size) {
  constexpr Index kLanes = 8;  // separate sums, which the compiler may keep in vector registers
  std::array<float, kLanes> sums = {};
  Index i = 0;
  for (; i + kLanes <= size; i += kLanes) {
    for (Index j = 0; j < kLanes; ++j) sums[j] += (a[i + j] - b[i + j]) * (a[i + j] - b[i + j]);
  }
  for (; i < size; ++i) sums[0] += (a[i] - b[i]) * (a[i] - b[i]);
  return std::accumulate(sums.begin(), sums.end(), 0.0F);
}

/// Greedy k-means++: each centre is the best of a few points drawn by their squared distance.
Matrix starting_centres(ConstView points, Index clusters, Random random, const Context& context) {
  Matrix centres(clusters, points.cols);
  const int trials = 2 + static_cast<int>(std::log(clusters));
  Array<double> gaps(points.rows, std::numeric_limits<double>::max());
  Array<double> cumulative(points.rows);
  std::iota(cumulative.begin(), cumulative.end(), 1);
  for (Index centre = 0; centre < clusters; ++centre) {
    context.stop_if_cancelled();
    double least = std::numeric_limits<double>::infinity();
    Array<double> best_gaps = gaps;
    for (int trial = 0; trial < trials; ++trial) {
      const auto drawn = std::ranges::lower_bound(cumulative, random.uniform() * cumulative.back());
      const float* candidate = points.row(drawn - cumulative.begin());
      Array<double> new_gaps(points.rows);
      context.for_each(points.rows, 2048, [&](Index i) {
        new_gaps[i] =
            std::min<double>(gaps[i], squared_distance(points.row(i), candidate, points.cols));
      });
      const double total = std::accumulate(new_gaps.begin(), new_gaps.end(), 0.0);
      if (total < least) {
        least = total;
        best_gaps = std::move(new_gaps);
        std::copy_n(candidate, points.cols, centres.row(centre));
      }
    }
    gaps = std::move(best_gaps);
    std::partial_sum(gaps.begin(), gaps.end(), cumulative.begin());
  }
  return centres;
}

/// An empty cluster starts again at the point that is farthest from its centre.
void move_centres(ConstView points, Clustering& clustering) {
  Matrix& centres = clustering.centres;
  Array<double> sums(centres.view().size());
  Array<double> sizes(centres.rows());
  for (Index i = 0; i < points.rows; ++i) {
    ++sizes[clustering.cluster[i]];
    double* sum = sums.data() + clustering.cluster[i] * points.cols;
    for (Index j = 0; j < points.cols; ++j) sum[j] += points(i, j);
  }
  for (Index centre = 0; centre < centres.rows(); ++centre) {
    if (sizes[centre] == 0) {
      const auto farthest = std::ranges::max_element(clustering.gaps);
      std::copy_n(points.row(farthest - clustering.gaps.begin()), points.cols, centres.row(centre));
      *farthest = 0;
      continue;
    }
    for (Index j = 0; j < points.cols; ++j) {
      centres(centre, j) = static_cast<float>(sums[centre * points.cols + j] / sizes[centre]);
    }
  }
}

/// Renumbers the clusters from the largest to the smallest.
Array<Id> numbered_by_size(Array<Id> cluster, Index clusters) {
  Array<Index> sizes(clusters);
  for (Id own : cluster) ++sizes[own];
  Array<Id> order(clusters);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Id own) { return sizes[own]; });
  Array<Id> rank(clusters);
  for (Id i = 0; i < clusters; ++i) rank[order[i]] = i;
  for (Id& own : cluster) own = rank[own];
  return cluster;
}

/// The first. It is much faster than std::max_element.
Index place_of_largest(const float* values, Index count) {
  Lanes tops = Lanes{} + values[0];
  Index k = 0;
  for (; k + kLaneCount <= count; k += kLaneCount) tops = max_lanes(load_lanes(values + k), tops);
  float top = std::max({tops[0], tops[1], tops[2], tops[3]});
  for (; k < count; ++k) top = std::max(top, values[k]);
  return (std::find(values, values + count, top) - values) % count;  // NaN is never found
}

}  // namespace

Clustering assign_to_centres(ConstView points, Matrix centres, const Context& context) {
  // The nearest centre c has the highest <x, c> - |c|^2 / 2, which is a dense product.
  Array<float> offsets;
  for (Index c = 0; c < centres.rows(); ++c)
    offsets.push_back(
        -std::inner_product(centres.row(c), centres.row(c + 1), centres.row(c), 0.0F) / 2);
  Clustering found{std::move(centres), Array<Id>(points.rows), Array<float>(points.rows)};
  const auto backend = make_cpu_backend(context);
  const Index block = std::max<Index>(192, (1 << 18) / found.centres.rows());
  Matrix room(std::min(block, points.rows), found.centres.rows());
  for (Index first = 0; first < points.rows; first += block) {
    context.stop_if_cancelled();
    const View scores = room.view().slice(0, std::min(block, points.rows - first));
    backend->gemm({.a = points.slice(first, scores.rows),
                   .b = transpose(found.centres),
                   .out = scores,
                   .bias = offsets.data()});
    context.for_each(scores.rows, 64, [&](Index i) {
      const Index nearest = place_of_largest(scores.row(i), scores.cols);
      found.cluster[first + i] = static_cast<Id>(nearest);
      found.gaps[first + i] =
          squared_distance(points.row(first + i), found.centres.row(nearest), points.cols);
    });
  }
  found.inertia = std::accumulate(found.gaps.begin(), found.gaps.end(), 0.0);
  return found;
}

Clustering lloyd(ConstView points, Matrix centres, const Context& context,
                 const LloydConfig& config) {
  Clustering found = assign_to_centres(points, std::move(centres), context);
  for (int step = 0; step < config.max_steps; ++step) {
    const double before = found.inertia;
    move_centres(points, found);
    found = assign_to_centres(points, std::move(found.centres), context);
    if (found.inertia >= before * (1 - config.tolerance)) break;
  }
  return found;
}

Array<Id> k_means(ConstView points, Index clusters, std::uint64_t seed, const Context& context,
                  int restarts) {
  if (clusters < 1 || clusters > points.rows) {
    fail<UsageError>("--clusters must be from 1 to {}, the number of nodes, not {}.",
                     with_commas(points.rows), clusters);
  }
  // Many points choose among the starts no better than a sample of them does.
  const Index sample_size = std::max<Index>(5000, 50 * clusters);
  Matrix sample;
  if (points.rows > 2 * sample_size) {
    sample = Matrix(sample_size, points.cols);
    Random random(seed, "k-means sample");
    for (Index i = 0; i < sample_size; ++i) {
      std::copy_n(points.row(random.below(points.rows)), points.cols, sample.row(i));
    }
  }
  const ConstView tried = sample.rows() > 0 ? std::as_const(sample).view() : points;

  Clustering best;
  for (int restart = 0; restart < std::max(restarts, 1); ++restart) {
    const Random random(seed, "k-means", restart);
    Clustering found = lloyd(tried, starting_centres(tried, clusters, random, context), context);
    if (restart == 0 || found.inertia < best.inertia) best = std::move(found);
  }
  if (sample.rows() > 0) best = lloyd(points, std::move(best.centres), context);
  return numbered_by_size(std::move(best.cluster), clusters);
}

}  // namespace graphkeel

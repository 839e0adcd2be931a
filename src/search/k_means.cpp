#include "search/k_means.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <map>
#include <numeric>

#include "core/errors.hpp"
#include "core/matrix.hpp"
#include "core/random.hpp"
#include "core/text.hpp"

namespace graphkeel {
namespace {

constexpr Index kPointsPerChunk = 256;
constexpr int kMaxLloydSteps = 100;
constexpr double kLloydTolerance = 1e-5;  // of the inertia, for each step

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
  std::vector<double> gaps(points.rows, std::numeric_limits<double>::max());
  std::vector<double> cumulative(points.rows);
  std::iota(cumulative.begin(), cumulative.end(), 1);
  for (Index centre = 0; centre < clusters; ++centre) {
    context.stop_if_cancelled();
    double least = std::numeric_limits<double>::infinity();
    std::vector<double> best_gaps = gaps;
    for (int trial = 0; trial < trials; ++trial) {
      const auto drawn = std::ranges::lower_bound(cumulative, random.uniform() * cumulative.back());
      const float* candidate = points.row(drawn - cumulative.begin());
      std::vector<double> new_gaps(points.rows);
      context.for_each(points.rows, 8 * kPointsPerChunk, [&](Index i) {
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

struct Partition {
  Matrix centres;
  std::vector<Id> cluster;
  std::vector<float> gaps;  // the squared distance of each point from its centre
  double inertia = std::numeric_limits<double>::infinity();
};

void assign_points(ConstView points, Partition& partition, const Context& context) {
  partition.cluster.resize(points.rows);
  partition.gaps.assign(points.rows, std::numeric_limits<float>::max());
  context.for_each(points.rows, kPointsPerChunk, [&](Index i) {
    for (Id centre = 0; centre < partition.centres.rows(); ++centre) {
      const float gap = squared_distance(points.row(i), partition.centres.row(centre), points.cols);
      if (gap < partition.gaps[i]) {
        partition.gaps[i] = gap;
        partition.cluster[i] = centre;
      }
    }
  });
  partition.inertia = std::accumulate(partition.gaps.begin(), partition.gaps.end(), 0.0);
}

/// An empty cluster starts again at the point that is farthest from its centre.
void move_centres(ConstView points, Partition& partition) {
  Matrix& centres = partition.centres;
  std::vector<double> sums(centres.view().size());
  std::vector<double> sizes(centres.rows());
  for (Index i = 0; i < points.rows; ++i) {
    ++sizes[partition.cluster[i]];
    double* sum = sums.data() + partition.cluster[i] * points.cols;
    for (Index j = 0; j < points.cols; ++j) sum[j] += points(i, j);
  }
  for (Index centre = 0; centre < centres.rows(); ++centre) {
    if (sizes[centre] == 0) {
      const auto farthest = std::ranges::max_element(partition.gaps);
      std::copy_n(points.row(farthest - partition.gaps.begin()), points.cols, centres.row(centre));
      *farthest = 0;
      continue;
    }
    for (Index j = 0; j < points.cols; ++j) {
      centres(centre, j) = static_cast<float>(sums[centre * points.cols + j] / sizes[centre]);
    }
  }
}

Partition lloyd(ConstView points, Matrix centres, const Context& context) {
  Partition partition = {std::move(centres)};
  assign_points(points, partition, context);
  for (int step = 0; step < kMaxLloydSteps; ++step) {
    context.stop_if_cancelled();
    const double before = partition.inertia;
    move_centres(points, partition);
    assign_points(points, partition, context);
    if (partition.inertia >= before * (1 - kLloydTolerance)) break;
  }
  return partition;
}

/// Renumbers the clusters from the largest to the smallest.
std::vector<Id> numbered_by_size(std::vector<Id> cluster, Index clusters) {
  std::vector<Index> sizes(clusters);
  for (Id own : cluster) ++sizes[own];
  std::vector<Id> order(clusters);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, std::greater(), [&](Id own) { return sizes[own]; });
  std::vector<Id> rank(clusters);
  for (Id i = 0; i < clusters; ++i) rank[order[i]] = i;
  for (Id& own : cluster) own = rank[own];
  return cluster;
}

/// For each of a, b and their pairs: the sum of term(size) over its groups.
struct GroupSums {
  double a;
  double b;
  double both;
};

template <class Term>
GroupSums sum_over_groups(std::span<const Id> a, std::span<const Id> b, const Term& term) {
  const auto sum_by = [&](const auto& key) {
    std::map<Pair, double> sizes;
    for (std::size_t i = 0; i < a.size(); ++i) ++sizes[key(i)];
    double sum = 0;
    for (const auto& [group, size] : sizes) sum += term(size);
    return sum;
  };
  return {sum_by([&](std::size_t i) { return Pair{a[i]}; }),
          sum_by([&](std::size_t i) { return Pair{b[i]}; }), sum_by([&](std::size_t i) {
            return Pair{a[i], b[i]};
          })};
}

}  // namespace

std::vector<Id> k_means(ConstView points, Index clusters, std::uint64_t seed,
                        const Context& context, int restarts) {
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

  Partition best;
  for (int restart = 0; restart < std::max(restarts, 1); ++restart) {
    const Random random(seed, "k-means", restart);
    Partition found = lloyd(tried, starting_centres(tried, clusters, random, context), context);
    if (restart == 0 || found.inertia < best.inertia) best = std::move(found);
  }
  if (sample.rows() > 0) best = lloyd(points, std::move(best.centres), context);
  return numbered_by_size(std::move(best.cluster), clusters);
}

double adjusted_rand_index(std::span<const Id> a, std::span<const Id> b) {
  const auto pairs_of = [](double size) { return size * (size - 1) / 2; };
  const GroupSums pairs = sum_over_groups(a, b, pairs_of);
  if (pairs.both == pairs.a && pairs.both == pairs.b) return 1;
  const double expected = pairs.a * pairs.b / pairs_of(static_cast<double>(a.size()));
  return (pairs.both - expected) / ((pairs.a + pairs.b) / 2 - expected);
}

double normalised_mutual_information(std::span<const Id> a, std::span<const Id> b) {
  const auto count = static_cast<double>(a.size());
  const GroupSums entropy =
      sum_over_groups(a, b, [&](double size) { return size / count * std::log(count / size); });
  if (entropy.a + entropy.b == 0) return 1;
  return std::max(0.0, 2 * (entropy.a + entropy.b - entropy.both) / (entropy.a + entropy.b));
}

}  // namespace graphkeel

#pragma once

#include "core/context.hpp"
#include "core/matrix.hpp"

namespace graphkeel {

struct Clustering {
  Matrix centres;
  Array<Id> cluster;   ///< of each point
  Array<float> gaps;   ///< the squared distance of each point from its centre
  double inertia = 0;  ///< their sum
};

struct LloydConfig {
  int max_steps = 100;
  double tolerance = 1e-5;  ///< it stops when a step takes less than this share off the inertia
};

Clustering assign_to_centres(ConstView points, Matrix centres, const Context& context);

/// Lloyd's method from these centres.
Clustering lloyd(ConstView points, Matrix centres, const Context& context,
                 const LloydConfig& config = {});

/// The cluster of each row: Lloyd's method from k-means++ starts, the best of `restarts`.
/// Cluster 0 is the largest. Throws UsageError unless there are from 1 to `points.rows` clusters.
Array<Id> k_means(ConstView points, Index clusters, std::uint64_t seed, const Context& context,
                  int restarts = 10);

}  // namespace graphkeel

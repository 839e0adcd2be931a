#pragma once

#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/types.hpp"

namespace graphkeel {

/// The cluster of each row: Lloyd's method from k-means++ starts, the best of `restarts`.
/// Cluster 0 is the largest. Throws UsageError unless there are from 1 to `points.rows` clusters.
std::vector<Id> k_means(ConstView points, Index clusters, std::uint64_t seed,
                        const Context& context, int restarts = 10);

double adjusted_rand_index(std::span<const Id> a, std::span<const Id> b);

/// Mutual information over the arithmetic mean of the two entropies.
double normalised_mutual_information(std::span<const Id> a, std::span<const Id> b);

}  // namespace graphkeel

// t-SNE: van der Maaten, "Accelerating t-SNE using tree-based algorithms", JMLR 2014.
#pragma once

#include <span>

#include "core/context.hpp"
#include "learn/search/neighbours.hpp"
#include "report/map/repulsion.hpp"

namespace graphkeel {

/// How many neighbours of each point `tsne` wants, of `count` points in all.
Index tsne_neighbour_count(Index count);

/// A place in the plane for each row of `points`, which keeps near rows near. The rows have unit
/// length, and `nearest` is their `nearest_rows`.
Array<Point> tsne(ConstView points, std::span<const Ranking> nearest, std::uint64_t seed,
                  const Context& context);

}  // namespace graphkeel

#include "graph/locality.hpp"

#include "core/permutation.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

TEST(LocalOrder, ListsEveryNodeAndShortensLinks) {
  Random random(0, "scramble");
  const GraphData graph = subgraph(small_planted(2000).graph, sample(all_ids(2000), 2000, random));
  Array<Id> order = local_order(graph, Context(2));
  const auto length = [&](const Array<Id>& place) {
    Index sum = 0;
    for (const auto [a, b] : graph.links.ends) sum += std::abs(place[a] - place[b]);
    return sum;
  };
  EXPECT_LT(2 * length(inverse_of(order)), length(all_ids(2000)));
  std::ranges::sort(order);
  EXPECT_TRUE(order == all_ids(2000));
}

}  // namespace
}  // namespace graphkeel

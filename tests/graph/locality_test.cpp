#include "graph/locality.hpp"

#include "core/permutation.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

GraphData scrambled_communities(Index nodes) {
  Random random(0, "scramble");
  const PlantedGraph planted = planted_graph({.nodes = nodes,
                                              .links = 4 * nodes,
                                              .communities = 8,
                                              .attributes = 10,
                                              .attributes_per_node = 1,
                                              .noise = 0});
  return subgraph(planted.graph, sample(all_ids(nodes), nodes, random));
}

TEST(LocalOrder, ListsEveryNodeAndShortensLinksOnAnyThreads) {
  for (const Index nodes : {2000, 66'000}) {  // the second chooses its groups by blocks
    const GraphData graph = scrambled_communities(nodes);
    Array<Id> order = local_order(graph, Context(3));
    EXPECT_TRUE(order == local_order(graph, Context(1)));
    const auto length = [&](const Array<Id>& place) {
      Index sum = 0;
      for (const auto [a, b] : graph.links.ends) sum += std::abs(place[a] - place[b]);
      return sum;
    };
    EXPECT_LT(2 * length(inverse_of(order)), length(all_ids(nodes)));
    std::ranges::sort(order);
    EXPECT_TRUE(order == all_ids(nodes));
  }
}

TEST(Adjacency, HasBothCellsOfEachShownLinkOnAnyThreads) {
  GraphData graph = scrambled_communities(13'000);
  Array<float> of_rows;
  Array<Pair> cells;
  Array<float> values;
  for (const Pair link : graph.links.ends) {
    const float value = of_rows.emplace_back(static_cast<float>(of_rows.size()));
    graph.hidden.push_back(of_rows.size() % 7 == 0);
    if (graph.hidden.back()) continue;
    cells.insert(cells.end(), {link, reversed(link)});
    values.insert(values.end(), 2, value);
  }
  const Index n = graph.size();
  for (const int threads : {1, 3}) {
    EXPECT_TRUE(adjacency(graph, of_rows, Context(threads)) ==
                Csr::from_cells(n, n, cells, values));
    EXPECT_TRUE(adjacency(graph, {}, Context(threads)) == Csr::from_cells(n, n, cells));
  }
}

}  // namespace
}  // namespace graphkeel

#include "ingest/datasets/planted.hpp"

#include <algorithm>

#include "support/helpers.hpp"

namespace graphkeel {
namespace {

TEST(Planted, HasTheLinksThatItsShapeAsksFor) {
  const PlantedGraph planted = planted_graph({.mixing = 0.2, .noise = 0.1});
  const Array<Pair> links = planted.graph.links.ends.copy();
  EXPECT_EQ(links.size(), 11000);
  EXPECT_EQ(planted.false_links.size(), 1000);
  EXPECT_EQ(std::ranges::adjacent_find(links, std::greater_equal()), links.end());
  EXPECT_TRUE(std::ranges::all_of(links, [](Pair link) { return link.first < link.second; }));
  EXPECT_TRUE(std::ranges::includes(links, planted.false_links));
  const auto true_and_across = [&](Pair link) {
    return planted.community[link.first] != planted.community[link.second] &&
           !std::ranges::binary_search(planted.false_links, link);
  };
  EXPECT_EQ(std::ranges::count_if(links, true_and_across), 2000);
}

TEST(Planted, HasHubs) {
  const Csr neighbours = adjacency(planted_graph({}).graph);
  Index most = 0;
  for (Id node = 0; node < neighbours.rows(); ++node) most = std::max(most, neighbours.count(node));
  EXPECT_GT(most, 6 * neighbours.size() / neighbours.rows());
}

TEST(Planted, AttributesAndLabelsFollowTheCommunity) {
  const auto [graph, community, false_links] = planted_graph({});
  const Array<Pair> words = graph.attributes.values->cells();
  EXPECT_EQ(words.size(), 2000 * 15);
  const auto on_topic = [&own = community](Pair cell) {
    return cell.second % 8 == own[cell.first];
  };
  EXPECT_GT(std::ranges::count_if(words, on_topic), words.size() / 2);
  EXPECT_EQ(graph.labels.of_node.size(), 400);
  for (const auto [node, label] : graph.labels.of_node.cells()) {
    EXPECT_EQ(graph.labels.names[label], community_name(community[node]));
  }
}

TEST(Planted, MayLackAttributesAndLabels) {
  const GraphData graph = planted_graph({.attributes = 0, .label_share = 0}).graph;
  EXPECT_EQ(graph.attributes.values->rows(), 2000);
  EXPECT_EQ(graph.labels.of_node.rows(), 2000);
  EXPECT_EQ(graph.attributes.count() + graph.labels.count(), 0);
}

TEST(Planted, DependsOnTheSeedAlone) {
  EXPECT_EQ(planted_graph({.seed = 1}).graph.links, planted_graph({.seed = 1}).graph.links);
  EXPECT_NE(planted_graph({.seed = 1}).graph.links, planted_graph({.seed = 2}).graph.links);
}

TEST(Planted, RefusesAShapeThatCannotBe) {
  EXPECT_THAT([] { planted_graph({.nodes = 40}); }, fails_with<UsageError>("raise --nodes"));
  EXPECT_THAT([] { planted_graph({.nodes = 4}); }, fails_with<UsageError>("--communities"));
}

}  // namespace
}  // namespace graphkeel

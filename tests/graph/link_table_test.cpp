#include "learn/training/validation.hpp"
#include "model/fitting.hpp"
#include "model/graph_tensors.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// Each planted link becomes two events, the second of which goes the other way.
GraphData events(bool timed) {
  GraphData graph = small_planted(100).graph;
  Random random(0, "times");
  Array<Pair> ends;
  Array<double> times;
  for (const auto [a, b] : graph.links.ends) ends.insert(ends.end(), {{a, b}, {b, a}});
  while (timed && times.size() < ends.size())
    times.push_back(static_cast<double>(random.below(50)));
  graph.links =
      LinkTable{.ends = ends, .weights = Array<float>(ends.size(), 2), .times = times}.sorted();
  graph.schema.relations[0].directed = true;
  return graph;
}

TEST(LinkTable, MergesToTheUndirectedView) {
  const GraphPtr graph = view_of(events(true));
  const GraphData plain = small_planted(100).graph;
  EXPECT_TRUE(adjacency(*graph) == adjacency(plain));
  EXPECT_TRUE(merged(graph)->links.ends == plain.links.ends);
  EXPECT_THAT(merged(graph)->links.weights.copy(), testing::Each(4));
}

TEST(LinkTable, DegreesCountEachPairOnceAndOnlyIfItCarriesWeight) {
  GraphData graph = events(true);
  Random random(0, "split");
  hide_links(graph, split_links(graph, graph.link_rows(), 200, random).rows);
  Array<float> weights(graph.links.size());
  for (float& weight : weights) weight = static_cast<float>(random.below(2));
  const Csr links = adjacency(graph, weights);
  const Array<Id> all = degrees_of(graph);
  const Array<Id> carrying = degrees_of(graph, weights);
  EXPECT_NE(all, carrying);
  for (Id node = 0; node < graph.size(); ++node) {
    EXPECT_EQ(all[node], links.count(node));
    EXPECT_EQ(carrying[node], links.count(node) - std::ranges::count(links.row_values(node), 0));
  }
}

TEST(LinkTable, ASplitByPairHidesBothDirectionsTogether) {
  GraphData graph = events(false);
  Random random(0, "split");
  const HiddenLinks split = split_links(graph, graph.link_rows(), 80, random);
  EXPECT_EQ(split.rows.size(), 80);
  EXPECT_EQ(split.pairs.size(), 80);
  hide_links(graph, split.rows);
  for (const Pair pair : split.pairs) EXPECT_FALSE(graph.linked(pair));
  EXPECT_EQ(adjacency(graph).size(), 2 * 360);
}

TEST(LinkTable, ASplitByTimeHidesTheLatestRowsAndKeepsTiesTogether) {
  GraphData graph = events(true);
  Random random(0, "split");
  const HiddenLinks split = split_links(graph, graph.link_rows(), 200, random);
  ASSERT_GE(split.rows.size(), 200);
  hide_links(graph, split.rows);
  const auto time = [&](Id row) { return graph.links.time(row); };
  EXPECT_LT(time(std::ranges::max(graph.link_rows(), {}, time)),
            time(std::ranges::min(split.rows, {}, time)));
  ASSERT_FALSE(split.pairs.empty());
  for (const Pair link : split.pairs) EXPECT_FALSE(graph.has_link(link));
  EXPECT_THAT(split.repeats, testing::IsEmpty());
}

TEST(LinkTable, AStageSharesItsGraphAndOnlyMasksIt) {
  const GraphPtr graph = view_of(small_planted().graph);
  const GraphData first = *default_hold_out(graph).first.graph;
  EXPECT_EQ(first.links.ends.begin(), graph->links.ends.begin());
  EXPECT_EQ(&first.nodes.bytes(), &graph->nodes.bytes());
  EXPECT_EQ(first.link_count(), graph->link_count() * 19 / 20);
}

TEST(LinkTable, RelationsSayWhichTypesMayLink) {
  GraphData graph = subgraph(small_planted(50).graph, all_ids(4));
  graph.schema = {{"user", "film", "actor"}, {{"rated", 0, 1, true}, {"knows", 0, 0}}};
  graph.node_type = {0, 0, 1, 2};
  graph.links = LinkTable{.ends = {{1, 2}, {0, 1}}, .relations = {0, 1}, .times = {3, 4}}.sorted();
  EXPECT_TRUE(graph.may_link(0, 2, 0) && graph.may_link(2, 0) && graph.may_link(1, 0, 1));
  EXPECT_FALSE(graph.may_link(2, 0, 0) || graph.may_link(0, 1, 0) || graph.may_link(0, 3));

  const Tensors saved = graph_to_tensors(graph);
  const GraphData opened = graph_from_tensors(saved);
  EXPECT_TRUE(opened.links == graph.links && opened.schema == graph.schema &&
              opened.node_type == graph.node_type);
  EXPECT_EQ(opened.links.times.begin(), saved.span<double>("times").data());  // not a copy
}

TEST(LinkTable, EveryKindOfMethodFitsDirectedEvents) {
  const Scratch scratch;
  for (const char* method : {"keel", "node2vec"}) {
    quick_fit(events(true), {{"method", method}, {"epochs", 3}}).save(scratch / method);
    const Model model = load(scratch / method);
    EXPECT_TRUE(ModelAccess::data(model)->graph->links == events(true).links);
    EXPECT_EQ(model.predict_links({.top = 5}).rows(), 5);
  }
}

}  // namespace
}  // namespace graphkeel

// Test data must never be among what training sees.
#include <algorithm>

#include "evaluate/eval_split.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

TEST(EvalSplits, TestLinksAreHiddenAndNoiseNeverBringsThemBack) {
  const GraphData graph = planted_graph({.nodes = 40, .links = 200, .communities = 2}).graph;
  for (PairDraw kind : {PairDraw::uniform, PairDraw::hubs, PairDraw::two_hop, PairDraw::spammer}) {
    Random random(0, "chosen");
    const Array<Pair> test = sample(graph.links.ends.copy(), 50, random);
    const EvalSplit split =
        link_split(graph, {.noise = 1, .noise_kind = kind, .test_links = TestLinks{test}});
    EXPECT_GT(split.training->link_count(), graph.link_count() - 50);
    EXPECT_EQ(split.training->labels.count(), 0);
    for (Pair link : test) EXPECT_FALSE(split.training->linked(link));
  }
}

TEST(EvalSplits, TestLinksFromElsewhereLeaveTheTrainingGraphAsItIs) {
  const GraphData graph = small_planted().graph;
  Random random(0, "elsewhere");
  const auto training = [&] {
    return link_split(graph, {.test_links = TestLinks{draw_non_links(graph, 30, random)}}).training;
  };
  EXPECT_TRUE(adjacency(*training()) == adjacency(graph));
}

TEST(EvalSplits, NewNodesArriveWithoutTheirLinks) {
  const EvalSplit split = new_node_split(small_planted().graph, {.noise = 0.2});
  EXPECT_EQ(split.training->size(), 340);
  EXPECT_EQ(split.grown->size(), 400);
  EXPECT_TRUE(split.grown->links == split.training->links);
}

TEST(EvalSplits, HideTheirShareOfAttributesAndLabels) {
  const GraphData graph = small_planted().graph;
  const Index entries = graph.attributes.values->size();
  EXPECT_EQ(attribute_split(graph, {}).training->attributes.values->size(), entries - entries / 10);
  EXPECT_NEAR(label_split(graph, {.label_share = 0.3}).training->labels.of_node.size(),
              0.4 * graph.labels.of_node.size(), 1);
  EXPECT_EQ(cluster_split(graph, {}).training->labels.of_node.size(), 0);
}

TEST(HoldOut, WhatIsReservedIsNeverTrainedOn) {
  const GraphPtr graph = view_of(small_planted().graph);
  const HoldOut stages = default_hold_out(graph, {.links = true});
  ASSERT_FALSE(stages.first.held.links.empty());
  for (Pair link : stages.first.held.links.positives) {
    EXPECT_FALSE(stages.first.graph->linked(link));
    EXPECT_FALSE(stages.last.graph->linked(link));
  }
  for (Pair cell : stages.first.held.attributes.positives)
    EXPECT_FALSE(stages.first.graph->attributes.values->has(cell));
  for (Id node : stages.first.held.labels.nodes)
    EXPECT_EQ(stages.first.graph->labels.of_node.count(node), 0);
  EXPECT_TRUE(*stages.last.graph->attributes.values == *graph->attributes.values);
  EXPECT_TRUE(stages.last.graph->labels.of_node == graph->labels.of_node);
}

TEST(Evaluate, PrecisionIsTheShareOfTestLinksAmongTheBestPairs) {
  // In cliques of ten, the only pairs that share a neighbour and are not linked are the test links.
  GraphData graph = small_planted(300).graph;
  Array<Pair> links;
  for (Id a = 0; a < 300; ++a) {
    for (Id b = a + 1; b / 10 == a / 10; ++b) links.push_back({a, b});
  }
  graph.links = {links};
  const Evaluation found = evaluate(GraphAccess::wrap(graph), quick({{"seeds", 1}}));
  EXPECT_EQ(mean_of(found, "links", "precision@100", "neighbours"), 1);
  EXPECT_DOUBLE_EQ(mean_of(found, "links", "precision@1000", "neighbours"), 0.135);
  EXPECT_GT(mean_of(found, "links", "precision@100"), 0.95);
}

TEST(Evaluate, SaysWhyATaskCannotRun) {
  const Graph triangle(
      {Table{{{"source", Texts{"a", "b", "c"}}, {"target", Texts{"b", "c", "a"}}}}});
  const auto with = [&](const Options& options) {
    return [=] { return evaluate(triangle, options); };
  };
  EXPECT_THAT(with({}), fails_with("no non-link to test against"));
  EXPECT_THAT(with({{"task", "labels"}}), fails_with("needs --labels"));
  EXPECT_THAT(with({{"task", "link"}}), fails_with<UsageError>("Choose from"));
  EXPECT_THAT(with({{"task", "audit"}, {"noise", 0}}), fails_with<UsageError>("above 0"));
}

TEST(PublishedSplits, SayThatTheyWereScoredOnSeenDataAndFlatter) {
  const Graph graph =
      GraphAccess::wrap(planted_graph({.nodes = 200, .links = 800, .attributes = 60}).graph);
  const Options options = {{"method", "node2vec"}, {"dim", 32},
                           {"seeds", 1},           {"task", "links,labels,attributes"},
                           {"walk-length", 20},    {"window", 2}};
  Options published = options;
  published["protocol"] = "published";
  const Evaluation seen = evaluate(graph, published);
  EXPECT_THAT(seen.notes, testing::AllOf(testing::SizeIs(3),
                                         testing::Each(testing::HasSubstr("SEEN IN TRAINING"))));
  for (const Score& score : seen.scores) EXPECT_TRUE(score.metric.starts_with("seen-"));
  EXPECT_GT(mean_of(seen, "links", "seen-auc", "node2vec"),
            mean_of(evaluate(graph, options), "links", "auc", "node2vec") + 0.03);
}

TEST(PublishedSplits, UnseenNodesHaveNoLinkInTrainingAndValidatingOnesNone) {
  const EvalSplit split = published_new_node_split(small_planted(200).graph, {});
  EXPECT_EQ(split.training->size(), 160);
  EXPECT_EQ(split.grown->links, split.training->links);
  for (Id row : split.training->link_rows()) EXPECT_LT(split.training->links.ends[row].second, 128);
  EXPECT_FALSE(split.reserve.given_links.empty());
  for (const Pair link : split.reserve.given_links.positives) EXPECT_GE(link.second, 128);
}

TEST(Evaluate, GivesEachMethodItsOwnOptionsAndSkipsWhatOneCannotDo) {
  const Graph graph = GraphAccess::wrap(small_planted(100).graph);
  Options options = quick(
      {{"method", "keel,node2vec"}, {"task", "new-nodes"}, {"seeds", 1}, {"q", 2.0}, {"hops", 2}});
  EXPECT_THAT(evaluate(graph, options).notes,
              testing::Contains(testing::HasSubstr("node2vec cannot")));
  options["method"] = "keel";
  EXPECT_THAT([&] { evaluate(graph, options); }, fails_with<UsageError>("no option 'q'"));
}

}  // namespace
}  // namespace graphkeel

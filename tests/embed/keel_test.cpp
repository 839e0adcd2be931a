// What keel must learn, and what it must not pretend to.
#include <algorithm>
#include <cmath>

#include "learn/training/validation.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

TEST(Keel, OneSeedGivesTheSameBytesAtAnyThreadCount) {
  const Scratch scratch;
  const GraphData graph = small_planted(1200).graph;
  const auto saved = [&](int threads, int seed) {
    quick_fit(graph, {{"threads", threads}, {"seed", seed}, {"epochs", 36}})
        .save(scratch / "model");
    return contents_of(scratch / "model" / kModelFile);
  };
  const std::string one = saved(1, 0);
  EXPECT_TRUE(saved(2, 0) == one);
  EXPECT_TRUE(saved(5, 0) == one);
  EXPECT_FALSE(saved(2, 1) == one);
}

TEST(Keel, LearnsAPlantedGraph) {
  const Evaluation found =
      evaluate(GraphAccess::wrap(small_planted().graph),
               quick({{"task", "links,audit,new-nodes,attributes,labels,clusters"},
                      {"seeds", 1},
                      {"label-share", 0.3}}));
  for (const char* task : {"links", "audit", "new-nodes", "attributes"})
    EXPECT_GT(mean_of(found, task, "auc"), 0.68) << task;
  for (const char* task : {"links", "attributes"})
    EXPECT_GT(mean_of(found, task, "auc"), mean_of(found, task, "auc", "neighbours")) << task;
  EXPECT_GT(mean_of(found, "labels", "accuracy"), 0.85);
  EXPECT_GT(mean_of(found, "clusters", "ari"), 0.8);
}

TEST(Keel, ScoresAtChanceOnRandomData) {
  constexpr Id kNodes = 1000;
  Random random(0, "nothing to learn");
  const auto draw = [&](Index count, Index second) {
    std::vector<Index> columns[2];
    for (Index k = 0; k < count; ++k) {
      columns[0].push_back(count == kNodes ? k : random.below(kNodes));
      columns[1].push_back(random.below(second));
    }
    return std::pair(columns[0], columns[1]);
  };
  const auto table = [](const char* first, const char* second, const auto& columns) {
    return Table{{{first, columns.first}, {second, columns.second}}};
  };
  const Graph graph({table("source", "target", draw(5000, kNodes)),
                     table("node", "attribute", draw(6000, 300)),
                     table("node", "label", draw(kNodes, 4))});
  const Evaluation found =
      evaluate(graph, quick({{"task", "links,audit,new-nodes,attributes,labels"}, {"seeds", 2}}));
  for (const Score& score : found.scores) {
    const double chance = score.metric == "auc" ? 0.5 : 0.25;
    if (score.metric != "auc" && score.metric != "accuracy") continue;
    EXPECT_NEAR(score.mean, chance, 0.04) << score.task << " " << score.method;
  }
}

TEST(Keel, APlantedSpammerIsTheMostSuspectNode) {
  GraphData graph = small_planted(600).graph;
  constexpr Id kSpammer = 77;
  Random random(0, "spam");
  const Csr neighbours = adjacency(graph);
  Array<Pair> spam;
  for (Id victim : sample(all_ids(graph.size()), 100, random)) {
    if (victim != kSpammer && !neighbours.has({kSpammer, victim}))
      spam.push_back(ordered({kSpammer, victim}));
  }
  add_links(graph, spam, random);
  EXPECT_THAT(quick_fit(graph).audit({AuditQuery::Subject::nodes, 1}).text("node"),
              testing::ElementsAre("77"));
}

TEST(Keel, HeldBackLinksAreNotSingledOutByTheAudit) {
  const GraphPtr graph = view_of(small_planted(800).graph);
  const Array<Pair> held = default_hold_out(graph).first.held.links.positives;
  const Array<Pair> suspects =
      links_in(quick_fit(*graph, {{"epochs", 0}}).audit({.top = 100}), *graph);
  ASSERT_EQ(held.size(), graph->links.size() / 20);
  // Five are expected, and twelve are three standard deviations more.
  EXPECT_LE(std::ranges::count_if(suspects,
                                  [&](Pair link) { return std::ranges::count(held, link) > 0; }),
            12);
}

TEST(Keel, WrongLabelsAreTheMostDoubted) {
  GraphData graph = small_planted().graph;
  Texts wrong;
  for (Id node : labelled_nodes(graph.labels)) {
    if (wrong.size() == 10) break;
    Id& label = graph.labels.of_node.columns[graph.labels.of_node.offsets[node]];
    label = (label + 1 + node % 7) % 8;
    wrong.emplace_back(graph.nodes[node]);
  }
  const Table doubted = quick_fit(graph).audit({AuditQuery::Subject::labels, 10});
  EXPECT_GE(
      std::ranges::count_if(doubted.text("node"),
                            [&](const auto& id) { return std::ranges::count(wrong, id) > 0; }),
      8);
}

TEST(Keel, NodesWithoutAttributesAreStillPlacedByTheirLinks) {
  PlantedGraph planted = small_planted();
  planted.graph.attributes.values =
      planted.graph.attributes.values->filtered([](Pair cell, Index) { return cell.first >= 360; });
  const Table guessed = quick_fit(planted.graph, {{"epochs", 100}}).predict_labels();
  const Names& names = planted.graph.labels.names;
  const Array<Id> labelled = labelled_nodes(planted.graph.labels);
  Array<Id> label_of_community(8);
  for (Id node : labelled)
    label_of_community[planted.community[node]] = planted.graph.labels.of_node.row(node)[0];
  Index right = 0;
  for (Id node = 0; node < 360; ++node)
    right += names.find(guessed.text("label")[node]) == label_of_community[planted.community[node]]
                 ? 1
                 : 0;
  EXPECT_GT(right, 330);
}

TEST(Keel, PredictsBadlyScaledNumbersInTheirOwnUnits) {
  const PlantedGraph planted = small_planted();
  Random random(0, "incomes");
  std::vector<Index> ends[2];
  for (const auto [a, b] : planted.graph.links.ends) {
    ends[0].push_back(a);
    ends[1].push_back(b);
  }
  std::vector<Index> ids;
  std::vector<double> ages;
  std::vector<double> incomes;
  const auto usual_income = [&](Id node) { return 30000 + 10000.0 * planted.community[node]; };
  for (Id node = 0; node < planted.graph.size(); ++node) {
    ids.push_back(node);
    ages.push_back(40 + 10 * random.normal());
    incomes.push_back(node < 20 ? std::nan("") : usual_income(node) + 2000 * random.normal());
  }
  const Graph graph({Table{{{"source", ends[0]}, {"target", ends[1]}}},
                     Table{{{"node", ids}, {"age", ages}, {"income", incomes}}}});
  const Table filled = fit(graph, quick({{"epochs", 150}})).predict_attributes({.per_node = 1});
  ASSERT_EQ(filled.rows(), 20);
  double error = 0;
  for (Id node = 0; node < 20; ++node)
    error += std::abs(filled.numbers("score")[node] - usual_income(node)) / 20;
  EXPECT_LT(error, 10000);  // always answering the mean is off by 20,000
}

TEST(Keel, WeightsDecideWhichLinksCount) {
  PlantedGraph planted =
      planted_graph({.nodes = 400, .links = 1200, .attributes = 300, .noise = 2, .label_share = 1});
  GraphData& graph = planted.graph;
  graph.attributes = {.values = Csr::from_cells(graph.size(), 0, {})};
  const auto clustering = [&] {
    return mean_of(evaluate(GraphAccess::wrap(graph), quick({{"task", "clusters"}, {"seeds", 1}})),
                   "clusters", "ari");
  };
  const double unweighted = clustering();
  weigh_links(graph, [&](Index row) {
    return std::ranges::binary_search(planted.false_links, graph.links.ends[row]) ? 1 : 50;
  });
  EXPECT_GT(clustering(), unweighted + 0.2);
}

TEST(Keel, RefusesNegativeWeights) {
  GraphData graph = small_planted(50).graph;
  weigh_links(graph, [](Index row) { return row == 3 ? -2 : 1; });
  EXPECT_THAT([&] { quick_fit(graph); }, fails_with("--drop-negative"));
}

TEST(Keel, FitsAGraphTooSmallToHoldAnythingBack) {
  const Model model = fit(Graph({Table{{{"source", Texts{"a"}}, {"target", Texts{"b"}}}}}));
  EXPECT_THAT(values_of(model.embeddings()),
              testing::Each(testing::AllOf(testing::Ge(-1), testing::Le(1))));
  EXPECT_THAT(model.describe(), testing::HasSubstr("too small to hold anything back"));
  EXPECT_EQ(model.predict_links({.top = 5}).rows(), 0);
  EXPECT_EQ(model.audit().rows(), 1);
}

}  // namespace
}  // namespace graphkeel

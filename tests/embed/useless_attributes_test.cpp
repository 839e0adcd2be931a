// Attributes that say nothing must neither spoil a model nor seem to be predictable.
#include <nlohmann/json.hpp>

#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// `each` of the `count` attributes for every node, at random.
Attributes random_tags(Id nodes, Id count, Index each, const std::string& prefix = "tag") {
  Attributes tags{.kinds = Array(count, AttributeKind::presence)};
  for (Id tag = 0; tag < count; ++tag) tags.names.add(prefix + std::to_string(tag));
  Random random(0, "tags");
  Array<Pair> cells;
  for (Id node = 0; node < nodes; ++node) {
    for (Id tag : sample(all_ids(count), each, random)) cells.push_back({node, tag});
  }
  tags.values = Csr::from_cells(nodes, count, cells);
  return tags;
}

std::string free_vectors_of(const GraphData& graph) {
  return nlohmann::json::parse(quick_fit(graph, {{"epochs", 1}}).json())["options"]["free-vectors"];
}

TEST(FreeVectors, AreDroppedOnlyForAttributesThatCanStandInForThem) {
  GraphData graph = planted_graph({.nodes = 600, .links = 3000}).graph;
  EXPECT_EQ(free_vectors_of(graph), "none");
  for (const auto& [count, each] : {std::pair(260, 5), {260, 40}, {5000, 5}}) {
    graph.attributes = random_tags(600, count, each);
    EXPECT_EQ(free_vectors_of(graph), "all") << each << " of " << count;
  }
}

TEST(UselessAttributes, CostNeitherLinksNorLabels) {
  GraphData graph =
      planted_graph({.nodes = 600, .links = 3000, .attributes = 0, .label_share = 1}).graph;
  const auto scores = [&] {
    return evaluate(GraphAccess::wrap(graph),
                    quick({{"task", "links,labels"}, {"seeds", 2}, {"epochs", 120}}));
  };
  const Evaluation alone = scores();
  graph.attributes = random_tags(600, 260, 5);
  const Evaluation tagged = scores();
  EXPECT_GT(mean_of(tagged, "links", "auc"), mean_of(alone, "links", "auc") - 0.01);
  EXPECT_GT(mean_of(tagged, "labels", "accuracy"), mean_of(alone, "labels", "accuracy") - 0.02);
}

TEST(UselessAttributes, ScoreAtChanceThoughEveryNodeHasAsMany) {
  GraphData graph = planted_graph({.nodes = 4000, .links = 8000}).graph;
  graph.attributes = random_tags(4000, 50, 5);
  const Options options = {{"dim", 8}, {"epochs", 30}};
  const auto printed = nlohmann::json::parse(quick_fit(graph, options).json())["validation"];
  EXPECT_NEAR(printed["attributes"]["score"].get<double>(), 0.5, 0.03);
  const Evaluation found = evaluate(
      GraphAccess::wrap(graph), {{"dim", 8}, {"epochs", 30}, {"task", "attributes"}, {"seeds", 1}});
  EXPECT_NEAR(mean_of(found, "attributes", "auc"), 0.5, 0.03);
}

TEST(AttributeCases, SetAnEntryAgainstEmptyCellsOfItsOwnNodeAndCategory) {
  Attributes attributes = random_tags(200, 10, 1, "city=");
  Array<Pair> cells = attributes.values->cells();
  for (const char* name : {"red", "tall"}) attributes.names.add(name);
  attributes.kinds.resize(12);
  for (Id node = 0; node < 200; ++node) cells.push_back({node, 10 + node % 2});
  attributes.values = Csr::from_cells(200, 12, cells);
  Random random(0, "cases");
  const LabelledPairs cases = draw_attribute_cases(attributes, cells, 100, 2, random);
  ASSERT_EQ(cases.negatives.size(), 200);
  for (std::size_t k = 0; k < 200; ++k) {
    const Pair entry = cases.positives[k % 100];
    EXPECT_EQ(cases.negatives[k].first, entry.first);
    EXPECT_EQ(cases.negatives[k].second < 10, entry.second < 10);
    EXPECT_FALSE(attributes.values->has(cases.negatives[k]));
  }
}

}  // namespace
}  // namespace graphkeel

#include <algorithm>
#include <numeric>
#include <set>

#include "model/answers/link_answers.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

using testing::Each;
using testing::ElementsAre;

const Model& planted_model() {
  static const Model model = quick_fit(small_planted().graph);
  return model;
}
const GraphData& planted_data() { return *ModelAccess::data(planted_model())->graph; }

Table two_columns(const char* first, Texts firsts, const char* second, Texts seconds) {
  return {{{first, std::move(firsts)}, {second, std::move(seconds)}}};
}

TEST(PredictLinks, TopIsTheBestOfAllUnlinkedPairs) {
  const GraphData& graph = planted_data();
  const Csr neighbours = adjacency(graph);
  Texts sources;
  Texts targets;
  for (Id a = 0; a < graph.size(); ++a) {
    for (Id b = a + 1; b < graph.size(); ++b) {
      if (neighbours.has({a, b})) continue;
      sources.emplace_back(graph.nodes[a]);
      targets.emplace_back(graph.nodes[b]);
    }
  }
  const Table all =
      planted_model().predict_links({.pairs = two_columns("source", sources, "target", targets)});
  EXPECT_TRUE(all.text("source") == sources && all.text("target") == targets);
  std::vector<double> best = all.numbers("score");
  std::sort(best.rbegin(), best.rend());
  EXPECT_TRUE(best.front() < 1 && best.back() > 0);
  best.resize(600);  // enough that some nodes give more than their first few
  EXPECT_THAT(planted_model().predict_links({.top = 600}).numbers("score"),
              testing::Pointwise(testing::DoubleNear(1e-5), best));
}

TEST(PredictLinks, TheShortlistFindsNineTenthsOfTheExactAnswer) {
  const Model model = quick_fit(small_planted(1500).graph);
  const Array<Id> sources = all_ids(200);
  const auto exact = best_links(*ModelAccess::data(model), sources, 10);
  const auto listed = best_links(*ModelAccess::data(model), sources, 10, {.max_exact_pairs = 0});
  Index found = 0;
  for (Id source : sources) {
    for (const Scored& answer : exact[source])
      found += std::ranges::count(listed[source], answer.id, &Scored::id);
  }
  EXPECT_GT(found, 1800);
}

TEST(PredictLinks, CandidatesLimitTheAnswers) {
  const Table candidates{{{"node", Texts{"5", "9"}}}};
  EXPECT_THAT(
      planted_model().predict_links({.per_node = 3, .candidates = candidates}).text("target"),
      Each(testing::AnyOf("5", "9")));
  EXPECT_THAT(
      planted_model().similar({.top = 9, .node = "5", .candidates = candidates}).text("node"),
      ElementsAre("9"));
}

TEST(PredictLinks, LessPopularityLetsInLessLinkedNodes) {
  const Csr neighbours = adjacency(planted_data());
  const auto degrees = [&](double popularity) {
    Index sum = 0;
    for (Pair link :
         links_in(planted_model().predict_links({.per_node = 1, .popularity = popularity}),
                  planted_data()))
      sum += neighbours.count(link.second);
    return sum;
  };
  EXPECT_LT(2 * degrees(0), degrees(1));
}

TEST(PredictLinks, TwoSidedAnswersCrossSides) {
  GraphData graph = small_planted().graph;
  make_two_sided(graph, 0);
  const Model model = quick_fit(graph);
  const Array<Pair> top = links_in(model.predict_links({.top = 100}), graph);
  ASSERT_EQ(top.size(), 100);
  for (const auto [source, target] : top)
    EXPECT_TRUE(graph.side_of(source) == 0 && graph.side_of(target) == 1);
  const auto listed = best_links(*ModelAccess::data(model), all_ids(6), 5, {.max_exact_pairs = 0});
  for (Id source = 0; source < 6; ++source) {
    ASSERT_EQ(listed[source].size(), 5);
    for (const Scored& answer : listed[source]) EXPECT_TRUE(graph.may_link(source, answer.id));
  }
}

TEST(PredictLinks, ExplainsWithWhatTheEndsShare) {
  const Graph graph({two_columns("source", {"a", "b", "a", "b", "hub"}, "target",
                                 {"hub", "hub", "rare", "rare", "c"}),
                     two_columns("node", {"a", "b", "a"}, "attribute", {"red", "red", "tall"})});
  const Table answer =
      fit(graph, quick())
          .predict_links({.pairs = two_columns("source", {"a"}, "target", {"b"}), .explain = true});
  EXPECT_THAT(answer.text("shared_neighbours"), ElementsAre("rare; hub"));
  EXPECT_THAT(answer.text("shared_attributes"), ElementsAre("red"));
}

TEST(Answers, BadQuestionsAreNamed) {
  const Model& model = planted_model();
  EXPECT_THAT([&] { model.predict_links({}); }, fails_with<UsageError>("one of --pairs"));
  EXPECT_THAT([&] { model.similar({.top = 1, .node = "399x"}); }, fails_with("Did you mean '399'"));
  EXPECT_THAT([&] { model.cluster(401); }, fails_with<UsageError>("400 nodes"));
}

TEST(PredictAttributes, LeavesOutWhatANodeHas) {
  const GraphData& graph = planted_data();
  const Table answers = planted_model().predict_attributes({.top = 1000, .node = "3"});
  EXPECT_EQ(answers.rows(), graph.attributes.count() - graph.attributes.values->count(3));
  for (const std::string& name : answers.text("attribute"))
    EXPECT_FALSE(graph.attributes.values->has({3, graph.attributes.names.find(name)}));
  EXPECT_TRUE(std::ranges::is_sorted(answers.numbers("score"), std::greater()));
}

TEST(PredictLabels, ProbabilitiesOfANodeSumToOne) {
  const Table all = planted_model().predict_labels({.top = 8});
  ASSERT_EQ(all.rows(), 8 * 400);
  const auto& probabilities = all.numbers("probability");
  EXPECT_NEAR(std::accumulate(probabilities.begin(), probabilities.begin() + 8, 0.0), 1, 1e-5);
  EXPECT_EQ(planted_model().predict_labels().text("label")[1], all.text("label")[8]);
}

TEST(PredictLabels, ListsEveryLikelyLabelOfMultiLabelData) {
  PlantedGraph planted = small_planted();
  Labels& labels = planted.graph.labels;
  Array<Pair> cells = labels.of_node.cells();
  const Id extra = labels.names.add("extra");
  for (Id node : labelled_nodes(planted.graph.labels)) {
    if (planted.community[node] < 4) cells.push_back({node, extra});
  }
  labels = {labels.names, Csr::from_cells(400, 9, cells), true};
  const Table answers = quick_fit(planted.graph, {{"epochs", 150}}).predict_labels();
  EXPECT_EQ(std::set(answers.text("node").begin(), answers.text("node").end()).size(), 400);
  EXPECT_NEAR(answers.rows(),
              400 + std::ranges::count_if(planted.community, [](Id c) { return c < 4; }), 30);
}

TEST(NewNodes, JoinTheirNeighboursAndLeaveTheOldAlone) {
  const GraphData& graph = planted_data();
  const Texts words = graph.attributes.names.text_of(graph.attributes.values->row(7));
  const Texts friends = graph.nodes.text_of(adjacency(graph).row(7));
  const Table attributes = two_columns("node", Texts(words.size(), "twin"), "attribute", words);
  const Table links = two_columns("source", Texts(friends.size(), "twin"), "target", friends);
  const Model grown = planted_model().with_new_nodes({attributes, links});
  EXPECT_THAT(grown.embed().text("node"), ElementsAre("twin"));
  EXPECT_THAT(grown.similar({.top = 3, .node = "twin"}).text("node"), testing::Contains("7"));
  EXPECT_EQ(grown.predict_labels().text("label")[0],
            planted_model().predict_labels().text("label")[7]);
  Array<float> vectors = values_of(grown.embeddings());
  const Array<float> twin(vectors.end() - 32, vectors.end());
  vectors.resize(vectors.size() - 32);
  EXPECT_TRUE(vectors == values_of(planted_model().embeddings()));

  // Another new node on the same old neighbours changes nothing.
  Texts sources(friends.size(), "twin");
  sources.resize(2 * friends.size(), "zother");
  Texts targets = friends;
  targets.insert(targets.end(), friends.begin(), friends.end());
  const auto beside_another =
      values_of(planted_model()
                    .with_new_nodes({attributes, two_columns("source", sources, "target", targets)})
                    .embeddings());
  EXPECT_EQ(Array(beside_another.end() - 64, beside_another.end() - 32), twin);
}

TEST(NewNodes, OneAboutWhichNothingIsKnownIsZeroAndNamed) {
  std::string notes;
  const Model grown = planted_model().with_new_nodes(
      {.links = two_columns("source", {"ghost"}, "target", {"spirit"})}, {},
      {.on_note = [&](const std::string& note) { notes += note; }});
  EXPECT_THAT(values_of(std::get<Vectors>(grown.embed().columns[1].values)), Each(0));
  EXPECT_THAT(notes, testing::HasSubstr("ghost, spirit"));
}

}  // namespace
}  // namespace graphkeel

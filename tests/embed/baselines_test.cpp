// What is particular to RRGE's weights, to LANE and to the walks.
#include <cmath>
#include <nlohmann/json.hpp>

#include "embed/lane/similarity.hpp"
#include "embed/lane/subspace.hpp"
#include "embed/rrge/weight_levels.hpp"
#include "embed/walks/walker.hpp"
#include "learn/statistics/linear_algebra.hpp"
#include "learn/statistics/metrics.hpp"
#include "support/gradients.hpp"

namespace graphkeel {
namespace {

TEST(WeightLevels, KeepFewValuesAndBinManyWithoutMixingSigns) {
  GraphData graph = tiny_graph();
  weigh_links(graph, [](Index link) { return static_cast<float>(1 + link % 2); });
  EXPECT_THAT(WeightLevels(graph, 16).positions, testing::ElementsAre(0, 1, 2));

  weigh_links(graph, [](Index link) { return link < 3 ? -50.0F : static_cast<float>(link); });
  const WeightLevels levels(graph, 5);
  EXPECT_EQ(levels.count(), 6);
  EXPECT_EQ(levels.values[levels.level_of(-0.001F)], -50);
  EXPECT_EQ(levels.level_of(0.001F), levels.zero + 1);
  EXPECT_EQ(levels.level_of(1e9F), levels.count() - 1);
}

TEST(Rrge, TellsTheSignOfAHeldOutRating) {
  // Links into the first community are negative, and only attributes and other links can say so.
  PlantedGraph planted =
      planted_graph({.nodes = 300, .links = 2400, .communities = 4, .attributes = 100});
  GraphData& graph = planted.graph;
  const auto rating = [&](Pair link) {
    return planted.community[link.first] * planted.community[link.second] == 0 ? -3.0F : 2.0F;
  };
  weigh_links(graph, [&](Index link) { return rating(graph.links.ends[link]); });
  Random random(0, "held");
  const Array<Pair> held = sample(graph.links.ends.copy(), 200, random);
  drop_links(graph, held);
  std::string asked = "source,target\n";
  for (const auto [a, b] : held) asked += std::to_string(a) + "," + std::to_string(b) + "\n";
  const Scratch scratch;
  const Table answers =
      quick_fit(graph, {{"method", "rrge"}, {"width", 64}, {"epochs", 6}, {"rate", 0.003}})
          .predict_links({.pairs = scratch.write("pairs.csv", asked)});
  int right = 0;
  for (std::size_t k = 0; k < held.size(); ++k)
    right += answers.numbers("weight")[k] == rating(held[k]) ? 1 : 0;
  EXPECT_GT(right, 175);
  EXPECT_THAT([&] { quick_fit(graph, {{"method", "beta-ge"}}); }, fails_with("--method rrge"));
}

TEST(Rrge, StaysFiniteAtTheStrongestRobustness) {
  for (const char* encoder : {"linear", "mlp"}) {
    for (Options options : {Options{{"method", "rrge"}, {"gamma", 30}},
                            Options{{"method", "beta-ge"}, {"beta", 10}}}) {
      options.insert(
          {{"encoder", encoder}, {"width", 16}, {"epochs", 3}, {"scale-attributes", false}});
      for (float value : values_of(quick_fit(tiny_mixed_graph(), options).embeddings()))
        ASSERT_TRUE(std::isfinite(value));
    }
  }
}

TEST(Jame, ItsWeightsFallAsFarInAHundredEpochsAsInEight) {
  for (int epochs : {8, 100}) {
    const Model model = quick_fit(small_planted(150).graph,
                                  {{"method", "jame"}, {"hidden", 16}, {"epochs", epochs}});
    const auto curves = nlohmann::json::parse(model.json())["curves"];
    const Array<double> weights = curves["weights"]["links"]["values"];
    ASSERT_EQ(weights.size(), epochs);
    EXPECT_THAT(weights.back(), testing::AllOf(testing::Gt(0.3), testing::Lt(0.55)));
    EXPECT_LT(curves["loss"]["links"]["values"].back(), curves["loss"]["links"]["values"][0]);
  }
}

TEST(Lane, FindsTheSubspaceOfADenseSolverOnSixComponents) {
  const auto cpu = make_cpu_backend(Context(1));
  const Csr links = adjacency(
      planted_graph({.nodes = 120, .links = 500, .communities = 6, .mixing = 0, .noise = 0}).graph);
  Matrix dense(120, 120);  // N(A), by its definition
  Array<float> sums(120);
  for (Id i = 0; i < 120; ++i) {
    for (Id j = 0; j < 120; ++j) {
      for_shared(links.row(i), links.row(j), [&](Id, auto, auto) {
        dense(i, j) += 1 / std::sqrt(static_cast<float>(links.count(i) * links.count(j)));
      });
      sums[i] += dense(i, j);
    }
  }
  for (Id i = 0; i < 120; ++i) {
    for (Id j = 0; j < 120; ++j) dense(i, j) /= std::sqrt(sums[i] * sums[j]);
  }
  const Spectrum exact = spectrum_of(dense);
  EXPECT_NEAR(exact.values[5], 1, 1e-4);

  const Similarity similarity = Similarity::of_rows(links, *cpu);
  for (Index dim : {6, 10}) {
    Matrix basis(120, dim);
    improve_basis(basis, {[&](ConstView x) { return similarity.times(x, *cpu); }, 1},
                  Random(0, "start"), *cpu);
    const Matrix cross = cross_product(exact.vectors, basis, *cpu);
    EXPECT_NEAR(overlap(cross.view().slice(0, dim), cross.view().slice(0, dim)), dim, 1e-2);
  }
}

TEST(Lane, ItsObjectiveNeverFalls) {
  GraphData unlabelled = tiny_graph();
  unlabelled.labels = {.of_node = Csr::from_cells(40, 0, {})};
  for (const GraphData& graph : {small_planted(150).graph, tiny_mixed_graph(), unlabelled}) {
    const Model model =
        quick_fit(graph, {{"method", "lane"}, {"dim", 12}, {"epochs", 10}, {"hold-back", false}});
    const Array<double> losses =
        nlohmann::json::parse(model.json())["curves"]["loss"]["minus objective"]["values"];
    for (std::size_t k = 1; k < losses.size(); ++k)
      EXPECT_LE(losses[k], losses[k - 1] + 1e-6 * std::abs(losses[k]));
    EXPECT_LT(losses.back(), losses[0]);
  }
}

TEST(Walks, StepByTheWeightsAndByPAndQ) {
  // Having come from 0 to 1, a walk may go back, to 0's neighbour 2, or away to 3.
  GraphData graph = subgraph(tiny_graph(), all_ids(4));
  graph.links.ends = {{0, 1}, {0, 2}, {1, 2}, {1, 3}};
  graph.links.weights = {1, 1, 3, 1};
  const auto cpu = make_cpu_backend(Context(1));
  const Walker walker(*cpu, graph, {3, true, 0.5F, 0.2F});
  Array<double> ends(4);
  for (std::uint32_t step = 0; step < 8000; ++step) {
    Id walk[3] = {};
    walker.walk(walker.starts().data(), 1, {1, 2, step}, walk);
    ends[walk[2]] += walk[1] == 1 ? 1.0 / 4000 : 0;
  }
  EXPECT_THAT(ends, testing::Pointwise(testing::DoubleNear(0.03), {0.2, 0.0, 0.3, 0.5}));
}

}  // namespace
}  // namespace graphkeel

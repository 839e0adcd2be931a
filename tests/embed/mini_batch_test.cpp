#include <set>

#include "core/storage.hpp"
#include "embed/keel/predict/keel_model.hpp"
#include "embed/keel/train/network.hpp"
#include "embed/keel/train/partition.hpp"
#include "graph/locality.hpp"
#include "model/fitting.hpp"
#include "support/gradients.hpp"

namespace graphkeel {
namespace {

TEST(Partition, EveryVisibleLinkIsWithinABatchOrLeavesTwo) {
  GraphData graph = small_planted(400).graph;
  hide_links(graph, all_ids(50));
  const KeelInputs inputs(graph, fit_settings({{"free-vectors", "all"}}));
  const Partition partition(graph, inputs, 7, Context(2));
  std::multiset<Pair> ends;  // (a node of a batch, its neighbour)
  std::set<Id> nodes;
  for (const Array<Id>& parts : {Array{0, 3, 6}, {1, 2}, {4, 5}}) {
    const LocalGraph batch = partition.batch(parts, 1000, Random(0, "test"));
    nodes.insert(batch.nodes.begin(), batch.nodes.end());
    for (const auto [a, b] : batch.links)
      ends.insert({{batch.nodes[a], batch.nodes[b]}, {batch.nodes[b], batch.nodes[a]}});
    for (const auto [a, b] : std::span(batch.cut.pairs).first(batch.cut.strengths.size()))
      ends.insert({batch.nodes[a], partition.order()[batch.cut.outside[b]]});
    EXPECT_THAT(batch.table_inputs.columns,
                testing::UnorderedElementsAreArray(all_ids(batch.size())));
  }
  const Array<Pair> cells = adjacency(graph).cells();
  EXPECT_EQ(ends, std::multiset(cells.begin(), cells.end()));
  EXPECT_EQ(std::ssize(nodes), graph.size());
}

TEST(MiniBatch, TheGradientOfLinksThatLeaveMatches) {
  const auto backend = make_cpu_backend(Context(1));
  const GraphData graph = tiny_graph();
  const Settings settings = fit_settings({{"dim", 7}, {"hops", 2}});
  const KeelConfig config(settings, graph);
  const KeelInputs inputs(graph, settings);
  std::vector<Block> blocks = keel_blocks(graph, inputs, config);
  for (Block& block : blocks) block.spread = 0.4F;
  Parameters parameters(*backend, blocks, 1);
  const Array<Id> parts = {0, 2};
  Network network(*backend, parameters, config,
                  Partition(graph, inputs, 3, Context(2)).batch(parts, 2, Random(0, "test")),
                  inputs);
  ASSERT_GT(network.outside().rows, 0);
  Random random(0, "outside");
  std::generate_n(network.outside().data, network.outside().size(),
                  [&] { return static_cast<float>(random.normal() / 3); });
  expect_gradient_matches(parameters, [&] {
    const Scores weights = {{"links", 1}, {"attributes", 1}, {"labels", 1}};
    double sum = 0;
    for (const auto& [task, value] : network.add_gradient({1}, weights).losses) sum += value;
    return sum;
  });
}

/// Links of every length on a ring, so that no partition holds most of them.
GraphPtr ring_without_communities(Id nodes) {
  GraphData graph = planted_graph({.nodes = nodes, .attributes = 0, .label_share = 0}).graph;
  Random random(0, "ring");
  std::set<Pair> links;
  for (Id k = 0; k < 4 * nodes; ++k) {
    const auto length = static_cast<Id>(std::min(8 / random.uniform(), nodes / 2.0));
    links.insert(ordered({k % nodes, (k + length) % nodes}));
  }
  graph.links = {Array(links.begin(), links.end())};
  return view_of(std::move(graph));
}

TEST(MiniBatch, FreeVectorsLearnTheGraphAndNotThePartition) {
  const GraphPtr graph = ring_without_communities(10000);
  const auto backend = make_cpu_backend(Context(2));
  const Fold stage = plan_hold_out(graph, draw_validation_set(*graph, {}, 0)).first;
  const auto auc_of = [&](Index batches, Index epochs) {
    const auto learner = find_method("keel").learner(
        stage.graph, fit_settings({{"dim", 32}, {"batches", batches}, {"epochs", epochs}}),
        {*backend, single_process(), Context(2)});
    for (Index epoch = 1; epoch <= epochs; ++epoch) learner->run_epoch(epoch);
    return learner->validate(stage, true).at("links");
  };
  EXPECT_GT(auc_of(10, 15), auc_of(1, 30) - 0.01);
}

TEST(HostEncoder, GivesTheSameBytesByBlocksOfColumns) {
  const auto graph = view_of(small_planted(200).graph);
  const ModelData fitted = fit_model(graph, fit_settings({{"dim", 40}, {"epochs", 2}}),
                                     {.record = false, .jobs = Jobs{Job::vectors}}, Context(1));
  const KeelModel model(fitted.tensors, *graph);
  const auto encoded = [&] {
    const Matrix unit = model.encode(*graph, model.link_weights(*graph), Context(2)).unit;
    return Array(unit.row(0), unit.row(unit.rows()));
  };
  const Array<float> plain = encoded();
  const StorageScope tiny(Storage().capped(100'000, testing::TempDir()));
  EXPECT_EQ(encoded(), plain);
}

TEST(MiniBatch, TheNumberOfEpochsHasNoCliff) {
  const auto most_epochs = [](Index nodes) {
    GraphData graph;
    for (Index k = 0; k < nodes; ++k) graph.nodes.add(std::to_string(k));
    const KeelConfig config(fit_settings({}), graph);
    return static_cast<double>(std::max(config.epochs, config.max_epochs));
  };
  for (const Index nodes : {50'000, 100'000})
    EXPECT_NEAR(most_epochs(nodes * 101 / 100) / most_epochs(nodes * 99 / 100), 0.96, 0.04);
}

}  // namespace
}  // namespace graphkeel

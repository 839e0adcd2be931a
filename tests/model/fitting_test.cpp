#include <cmath>
#include <numeric>

#include "formats/file/tensor_file.hpp"
#include "model/fitting.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

Monitor stopping_after(Index epoch, const std::shared_ptr<Index>& done) {
  return {.on_progress = [done](const Progress& progress) { *done = progress.done; },
          .cancelled = [=] { return *done >= epoch; }};
}

TEST(Fitting, ResumesToTheSameBytesFromEitherStage) {
  const Scratch scratch;
  const Graph graph = GraphAccess::wrap(small_planted().graph);
  fit_into(scratch / "whole", graph, quick());
  for (Index epoch : {7, 33, 40, 51}) {
    const auto done = std::make_shared<Index>(0);
    EXPECT_THAT(
        [&] {
          fit_into(scratch / "broken", graph, quick({{"resume", true}}),
                   stopping_after(epoch, done));
        },
        fails_with<Cancelled>("--resume"));
    EXPECT_EQ(*done, epoch);
  }
  EXPECT_THAT(
      [&] {
        fit_into(scratch / "broken", graph, quick({{"resume", true}, {"seed", 1}}));
      },
      fails_with("--seed 0, not 1"));
  fit_into(scratch / "broken", graph, quick({{"resume", true}}));
  EXPECT_TRUE(contents_of(scratch / "broken" / kModelFile) ==
              contents_of(scratch / "whole" / kModelFile));
}

TEST(Fitting, TestLabelsNeverReachTheModel) {
  GraphData graph = small_planted().graph;
  for (Id node = 0; node < graph.size(); ++node)
    graph.split.push_back(static_cast<SplitPart>(node % 4));
  const Array<float> before = values_of(quick_fit(graph).embeddings());
  const auto relabel = [&](SplitPart part) {
    const Id unseen = graph.labels.names.add("unseen");
    graph.labels.of_node.cols = graph.labels.count();
    for (Id node : labelled_nodes(graph, part))
      graph.labels.of_node.columns[graph.labels.of_node.offsets[node]] = unseen;
    return values_of(quick_fit(graph).embeddings());
  };
  EXPECT_TRUE(relabel(SplitPart::test) == before);
  EXPECT_TRUE(relabel(SplitPart::none) == before);
  EXPECT_FALSE(relabel(SplitPart::train) == before);
}

TEST(Fitting, AnEarlierModelIsAHeadStartOnAGrownGraph) {
  const Scratch scratch;
  const GraphData grown = small_planted().graph;
  quick_fit(subgraph(grown, all_ids(400, 50)))
      .save(scratch / "old");  // the rows differ; the ids match
  const auto agreement = [&](const Options& options) {
    const Model model = fit_into(scratch / "new", GraphAccess::wrap(grown), quick(options));
    const Array<float> now = values_of(model.embeddings());
    const Array<float> then = values_of(load(scratch / "old").embeddings());
    return std::inner_product(then.begin(), then.end(), now.begin() + Index{50} * 32, 0.0) / 350;
  };
  EXPECT_GT(agreement({{"epochs", 3}, {"seed", 1}, {"from", (scratch / "old").string()}}), 0.9);
  EXPECT_LT(agreement({{"epochs", 3}, {"seed", 1}, {"force", true}}), 0.3);
}

TEST(Fitting, AWarmStartHoldsBackOnlyWhatTheOldModelNeverTrainedOn) {
  const GraphData grown = small_planted(1200).graph;
  const Model old = quick_fit(subgraph(grown, all_ids(1200, 500)), {{"epochs", 3}});
  const GraphData& seen = *data_of(old).graph;
  const SharedArray<Pair> untrained = untrained_links_of(data_of(old).tensors, seen);
  const ValidationSet held =
      validation_set_for(*view_of(grown), fit_settings({{"seed", 1}}), {.start = &data_of(old)});
  EXPECT_NEAR(held.links.positives.size(), 240, 5);  // the usual share
  for (const Pair link : held.links.positives) {
    const Pair then = ordered({link.first - 500, link.second - 500});
    EXPECT_TRUE(then.first < 0 || std::ranges::count(untrained, then) == 1);
  }
  ASSERT_FALSE(held.attributes.empty() || held.labels.nodes.empty());
  for (const Pair cell : held.attributes.positives) EXPECT_LT(cell.first, 500);
  EXPECT_THAT(held.labels.nodes, testing::Each(testing::Lt(500)));
}

TEST(Fitting, AWarmStartResumesToTheSameBytes) {
  const Scratch scratch;
  const GraphData grown = small_planted().graph;
  quick_fit(subgraph(grown, all_ids(400, 50))).save(scratch / "old");
  Options options = quick({{"epochs", 9}, {"from", (scratch / "old").string()}, {"resume", true}});
  fit_into(scratch / "whole", GraphAccess::wrap(grown), options);
  EXPECT_THROW(fit_into(scratch / "broken", GraphAccess::wrap(grown), options,
                        stopping_after(2, std::make_shared<Index>(0))),
               Cancelled);
  fit_into(scratch / "broken", GraphAccess::wrap(grown), options);
  EXPECT_TRUE(contents_of(scratch / "broken" / kModelFile) ==
              contents_of(scratch / "whole" / kModelFile));
}

TEST(Fitting, AWarmStartWithNothingUnseenKeepsTheCalibrationAndSaysSo) {
  const Scratch scratch;
  const Graph graph = GraphAccess::wrap(small_planted().graph);
  const Options options = {{"method", "node2vec"}, {"dim", 8}, {"epochs", 1}, {"walk-length", 10}};
  const Model old = fit_into(scratch / "old", graph, options);
  Options again = options;
  again["from"] = (scratch / "old").string();
  const Model model = fit_into(scratch / "new", graph, again);
  EXPECT_THAT(model.describe(), testing::HasSubstr("keeps the calibration"));
  EXPECT_EQ(data_of(model).pairs.platt.slope, data_of(old).pairs.platt.slope);
  EXPECT_FALSE(data_of(model).pairs.rate.empty());
}

TEST(ModelFile, AMissingTensorIsRefusedByName) {
  const Scratch scratch;
  quick_fit(small_planted(50).graph).save(scratch / "model");
  TensorFile file = read_tensor_file(scratch / "model" / kModelFile);
  file.tensors.erase("hop_mix");
  write_tensor_file(file, scratch / "broken.safetensors");
  EXPECT_THAT([&] { load(scratch / "broken.safetensors"); }, fails_with("'hop_mix' is missing"));
}

TEST(ModelFile, LabelProbabilitiesThatAreNotNumbersAreAnError) {
  const Scratch scratch;
  quick_fit(small_planted(50).graph).save(scratch / "model");
  TensorFile file = read_tensor_file(scratch / "model" / kModelFile);
  Tensor mix = file.tensors.all().at("label_mix");
  const auto values = std::make_shared<const Array<float>>(mix.size(), NAN);
  mix.data = {values, values->data()};
  file.tensors.set("label_mix", mix);
  write_tensor_file(file, scratch / "broken.safetensors");
  const Model model = load(scratch / "broken.safetensors");
  EXPECT_THAT([&] { model.predict_labels(); }, fails_with("not numbers"));
}

TEST(Memory, ACapNarrowsTheDefaultWidthsOrRefusesBeforeTraining) {
  const Graph graph = GraphAccess::wrap(small_planted(100).graph);
  Texts notes;
  const Monitor monitor{.on_note = [&](const std::string& note) { notes.push_back(note); }};
  Options options = {{"method", "rrge"}, {"epochs", 1}, {"steps", 1}, {"memory", 0.08}};
  fit(graph, options, monitor);
  EXPECT_THAT(notes, testing::ElementsAre(testing::HasSubstr("--width is 250")));
  options["width"] = 2000;
  EXPECT_THAT([&] { fit(graph, options); }, fails_with<Error>("--memory allows 80 MB"));
  options = {{"method", "rrge"}, {"width", 65536}, {"depth", 16}};
  EXPECT_THAT([&] { fit(graph, options); }, fails_with<Error>("this process may use"));
}

}  // namespace
}  // namespace graphkeel

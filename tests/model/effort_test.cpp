// What --effort and --half change, and what a large model prepares for its questions.
#include <nlohmann/json.hpp>
#include <set>

#include "core/half.hpp"
#include "embed/features/pair_features.hpp"
#include "embed/keel/predict/keel_model.hpp"
#include "formats/file/tensor_file.hpp"
#include "links/rerank/fit_link_scorer.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

nlohmann::json record_of(const Model& model) { return nlohmann::json::parse(model.json()); }

TEST(Effort, BuysEpochsAndLeavesGivenOptionsAlone) {
  const Graph graph = GraphAccess::wrap(small_planted().graph);
  const auto quick = record_of(fit(graph, {{"effort", "quick"}}));
  const auto normal = record_of(fit(graph, {{"dim", 8}}));
  const auto best = record_of(fit(graph, {{"effort", "best"}, {"dim", 8}}));
  EXPECT_LT(quick["epochs"], normal["epochs"]);
  EXPECT_LT(normal["epochs"], best["epochs"]);
  EXPECT_GT(quick["validation"]["links"]["score"], 0.8);
  EXPECT_EQ(quick["options"]["dim"], 64);
  const auto given = record_of(fit(graph, {{"effort", "quick"}, {"dim", 12}, {"epochs", 7}}));
  EXPECT_EQ(given["options"]["dim"], 12);
  EXPECT_EQ(given["epochs"], 7);
  EXPECT_THAT(
      [&] {
        fit(graph, {{"effort", "fast"}});
      },
      fails_with<UsageError>("quick, normal, best"));
}

TEST(Half, RoundsToTheNearestAndNeverOverflows) {
  Tensors floats;
  floats.set("x", Array{1.0F, -2.0F, 1.0007F, 1e9F, 6e-8F});
  EXPECT_THAT(half_bits(floats.all().at("x")),
              testing::ElementsAre(0x3C00, 0xC000, 0x3C01, 0x7BFF, 1));
}

TEST(Half, AModelIsSmallerAndTheSameAfterSaving) {
  const Scratch scratch;
  const Graph graph = GraphAccess::wrap(small_planted().graph);
  const Model whole = fit_into(scratch / "whole", graph, quick());
  const Model half = fit_into(scratch / "half", graph, quick({{"half", true}}));
  const auto bytes = [&](const char* name) {
    return std::filesystem::file_size(scratch / name / kModelFile);
  };
  EXPECT_LT(bytes("half") + 400 * 32, bytes("whole"));
  EXPECT_THAT(values_of(half.embeddings()),
              testing::Pointwise(testing::FloatNear(5e-4F), values_of(whole.embeddings())));
  const Model loaded = load(scratch / "half");
  EXPECT_EQ(values_of(loaded.embeddings()), values_of(half.embeddings()));
  EXPECT_EQ(loaded.predict_links({.top = 20}).text("target"),
            half.predict_links({.top = 20}).text("target"));
  loaded.save(scratch / "again");
  EXPECT_EQ(contents_of(scratch / "again" / kModelFile),
            contents_of(scratch / "half" / kModelFile));
}

TEST(LinkScorer, LeavesOutOnlyTheSignalsThatSayNothing) {
  // Links come in triangles, which only paths reveal, and the attributes have nothing to do with
  // them.
  GraphData graph = small_planted(600).graph;
  Random random(0, "triangles");
  std::set<Pair> links;
  for (int k = 0; k < 500; ++k) {
    const Array<Id> three = sample(all_ids(600), 3, random);
    for (int side = 0; side < 3; ++side)
      links.insert(ordered({three[side], three[(side + 1) % 3]}));
  }
  graph.links = {Array(links.begin(), links.end())};
  const Array<Id> rows = sample(graph.link_rows(), 150, random);
  const Array<Pair> held = picked(graph.links.ends, rows);
  hide_links(graph, rows);
  const Model model = quick_fit(graph, {{"epochs", 1}, {"hold-back", false}});
  const KeelModel keel(data_of(model).tensors, graph);
  const Array<Id> features = link_features_for(graph, {});
  const PairFeatures values = keel.pair_features(graph, features, {}, Context(2));
  const auto needs = [&](double min_gain) {
    const SignalNeeds of =
        signals_needed_by(ScorerExamples(GraphView(graph), values, features, held, 0, Context(2),
                                         {.min_gain = min_gain})
                              .fit([](Pair) { return true; })
                              .used());
    return Array{of.paths, of.spread, of.attributes};
  };
  EXPECT_THAT(needs(0), testing::ElementsAre(true, true, true));
  EXPECT_THAT(needs(0.05), testing::ElementsAre(true, false, false));
}

TEST(LinkScorer, FitsWithoutAnyPathFeature) {
  const Model model =
      quick_fit(small_planted().graph, {{"without-features",
                                         "any_shared,resource_allocation,adamic_adar,three_hop,"
                                         "relative_three_hop,three_hop_no_hubs"}});
  EXPECT_GT(record_of(model)["validation"]["links"]["score"], 0.8);
}

}  // namespace
}  // namespace graphkeel

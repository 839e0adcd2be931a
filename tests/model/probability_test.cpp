#include <numeric>

#include "learn/statistics/count_smoothing.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

struct HiddenTenth {
  GraphData whole = small_planted(2000).graph;
  Model fit(const Options& options) const {
    GraphData graph = whole;
    Random random(0, "a tenth");
    drop_links(graph, sample(graph.links.ends.copy(), graph.link_count() / 10, random));
    return quick_fit(graph, options);
  }

  /// What the rows claim, over what is right.
  double ratio(const Table& rows) const {
    const auto right =
        std::ranges::count_if(links_in(rows, whole), [&](Pair pair) { return whole.linked(pair); });
    return std::reduce(rows.numbers("probability").begin(), rows.numbers("probability").end()) /
           static_cast<double>(right);
  }
};

TEST(Probability, ClaimsAsManyLinksAsAreRight) {
  const HiddenTenth graph;
  for (const Options& options :
       {Options(), {{"method", "node2vec"}, {"epochs", 3}, {"walk-length", 20}, {"window", 3}}}) {
    const Model model = graph.fit(options);
    EXPECT_NEAR(std::log(graph.ratio(model.predict_links({.top = 2000, .probability = true}))), 0,
                std::log(1.25));
    EXPECT_NEAR(std::log(graph.ratio(model.predict_links({.per_node = 10, .probability = true}))),
                0, std::log(1.25));
  }
}

TEST(Probability, BelongsToThePairWhateverTheQuestion) {
  const Scratch scratch;
  const Model fitted = quick_fit(small_planted().graph);
  fitted.save(scratch / "model");
  const Model model = load(scratch / "model");
  const Table top = fitted.predict_links({.top = 30, .popularity = 0, .probability = true});
  const Table reversed{{{"source", top.text("target")}, {"target", top.text("source")}}};
  EXPECT_THAT(model.predict_links({.pairs = reversed, .probability = true}).numbers("probability"),
              testing::Pointwise(testing::DoubleNear(1e-4), top.numbers("probability")));
  EXPECT_EQ(model.predict_links({.top = 30, .popularity = 0}).text("target"), top.text("target"));
  EXPECT_EQ(model.predict_links({.top = 1}).columns.size(), 3);

  const GraphData& graph = *data_of(model).graph;
  const Texts ends =
      graph.nodes.text_of(Array{graph.links.ends[0].first, graph.links.ends[0].second});
  const Table sure{{{"source", Texts{ends[0], ends[0]}}, {"target", Texts{ends[1], ends[0]}}}};
  EXPECT_THAT(model.predict_links({.pairs = sure, .probability = true}).numbers("probability"),
              testing::ElementsAre(1, 0));
}

TEST(Probability, FollowsTheMissingShareAndStaysBelowOne) {
  const Model model = quick_fit(small_planted().graph);
  const auto best = [&](double share) {
    return model.predict_links({.top = 1, .probability = true, .missing_share = share})
        .numbers("probability")[0];
  };
  EXPECT_NEAR(best(0.02) / best(0.01), (0.02 / 0.98) / (0.01 / 0.99), 1e-3);
  EXPECT_THAT(best(0.999), testing::AllOf(testing::Gt(0.9), testing::Lt(1)));
  EXPECT_THAT([&] { best(1); }, fails_with<UsageError>("--missing-share"));
}

TEST(Probability, WarnsWhenNoLinkWasHeldBackToMeasureIt) {
  std::string notes;
  const Model model =
      quick_fit(small_planted(100).graph, {{"hold-back", false}})
          .with_threads(1, {.on_note = [&](const std::string& note) { notes += note; }});
  EXPECT_THAT(model.predict_links({.top = 5, .probability = true}).numbers("probability"),
              testing::Each(testing::AllOf(testing::Gt(0), testing::Lt(1))));
  EXPECT_THAT(notes, testing::HasSubstr("not measured"));
}

TEST(FallingRates, FollowAPowerLawThroughEmptyBinsAndNeverRise) {
  const Array<double> exposures = {1, 4, 16, 64, 256, 1024, 4096, 16384};
  const Array<double> rates =
      falling_rates(Array<double>{0, 2, 4, 8, 16, 32, 64, 128}, exposures, 30);
  for (std::size_t k = 0; k < rates.size(); ++k)
    EXPECT_NEAR(rates[k] * std::sqrt(exposures[k]), 1, 0.3) << k;
  EXPECT_THAT(falling_rates(Array<double>{10, 30}, Array<double>{100, 100}, 30),
              testing::Each(testing::DoubleNear(0.2, 1e-3)));
}

}  // namespace
}  // namespace graphkeel

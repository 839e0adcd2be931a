// The loop's decisions, with a learner that only counts.
#include "learn/training/training.hpp"

#include <cmath>

#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// Its validation score is the same in every epoch but `best_at`.
struct CountingLearner final : Learner {
  explicit CountingLearner(GraphPtr first) : graph(std::move(first)) {}
  void use(GraphPtr more) override { graph = std::move(more); }
  void start_from(const GraphData&, const Tensors&) override {}
  Scores run_epoch(Index now) override {
    epoch = now;
    links_seen.push_back(graph->link_count());
    return {{"links", epoch == diverges_at ? std::nan("") : 1}};
  }
  Schedule schedule() const override { return usual; }
  Scores validate(const Fold&, bool) override { return {{"links", epoch == best_at ? 0.9 : 0.5}}; }
  void tune(const ValidationSet& held) override {
    if (!held.links.empty()) link_scorer_fits.emplace_back(epoch, graph->link_count());
  }
  Tensors model() override { return {}; }
  Tensors state() const override {
    Tensors now;
    now.set("epoch", Array{epoch});
    return now;
  }
  void restore(const Tensors& state) override { epoch = state.span<Index>("epoch")[0]; }

  GraphPtr graph;
  Schedule usual = {.validate_every = 20};
  Index epoch = 0;
  Index best_at = 0;
  Index diverges_at = 0;
  Array<Index> links_seen;
  Array<std::pair<Index, Index>> link_scorer_fits;  // the epoch, and the links seen
};

class TrainingLoop : public testing::Test {
 protected:
  TrainingRecord run(Index epochs) {
    return train(learner, split, {epochs, [](const Tensors&, const Fold&) { return Tensors(); }},
                 Context(1));
  }
  HoldOut split = default_hold_out(view_of(small_planted(100).graph));
  CountingLearner learner{split.first.graph};
};

TEST_F(TrainingLoop, RunsExactlyTheEpochsAskedForAndEndsOnEverything) {
  EXPECT_EQ(run(6).validated_epochs, 4);
  EXPECT_THAT(learner.links_seen, testing::ElementsAre(380, 380, 380, 380, 400, 400));
}

TEST_F(TrainingLoop, FitsTheLinkScorerLastOnLinksThatNoEpochSaw) {
  split = plan_hold_out(split.shipped, split.first.held, {}, true, {.max_scorer_links = 15});
  run(6);
  EXPECT_THAT(learner.links_seen, testing::ElementsAre(380, 380, 380, 380, 385, 385));
  EXPECT_THAT(learner.link_scorer_fits, testing::ElementsAre(testing::Pair(6, 385)));
  EXPECT_EQ(learner.graph->link_count(), 400);
}

TEST_F(TrainingLoop, NeverPutsBackANegligibleShare) {
  ValidationSet held = split.first.held;
  const ValidationConfig config{.max_scorer_links = 15, .negligible_share = 0.06};
  EXPECT_FALSE(plan_hold_out(split.shipped, held, {}, true, config).single());  // for its labels
  held.labels = {};
  split = plan_hold_out(split.shipped, held, {}, true, config);
  EXPECT_EQ(run(6).validated_epochs, 6);
  EXPECT_THAT(learner.links_seen, testing::Each(380));
  EXPECT_THAT(learner.link_scorer_fits, testing::ElementsAre(testing::Pair(6, 380)));
  EXPECT_EQ(learner.graph->link_count(), 400);
  EXPECT_EQ(split.last.held.attributes.positives, held.attributes.positives);
}

TEST_F(TrainingLoop, StopsWhenScoresDoNotImprove) {
  const TrainingRecord record = run(0);
  EXPECT_EQ(record.validated_epochs, 100);
  EXPECT_EQ(record.epochs, 150);
}

TEST_F(TrainingLoop, EndsValidationOnResumingFromAMorePatientRule) {
  std::vector<Tensors> saved;
  train(learner, split, {.checkpoint = [&](const Tensors& state) { saved.push_back(state); }},
        Context(1));
  CountingLearner resumed(split.first.graph);
  const TrainingRecord record =
      train(resumed, split, {.resume = &saved[89], .stopping = {.min_epochs = 60}}, Context(1));
  EXPECT_EQ(record.validated_epochs, 90);
  EXPECT_THAT(resumed.links_seen, testing::AllOf(testing::SizeIs(45), testing::Each(400)));
}

TEST_F(TrainingLoop, KeepsTheBestModelAndStopsWhenPatienceEnds) {
  learner.usual = {.epochs = 20, .validate_every = 1, .patience = 3};
  learner.best_at = 3;
  EXPECT_EQ(run(0).epochs, 6);
  EXPECT_EQ(learner.epoch, 3);
  EXPECT_EQ(run(9).epochs, 9);
  EXPECT_EQ(learner.epoch, 3);
}

TEST_F(TrainingLoop, ReportsDivergence) {
  learner.diverges_at = 3;
  EXPECT_THAT([&] { run(6); }, fails_with<Error>("diverged: the loss on links is nan at epoch 3"));
}

}  // namespace
}  // namespace graphkeel

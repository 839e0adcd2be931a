// The loop's decisions, with a learner that only counts.
#include "train/training.hpp"

#include <cmath>

#include "methods/heuristics/untrained.hpp"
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
  Scores validate(const Stage&, bool) override { return {{"links", epoch == best_at ? 0.9 : 0.5}}; }
  std::unique_ptr<Predictor> fit_scorers(const ValidationSet&) override {
    return std::move(untrained_baselines(graph)[0].predictor);
  }
  Tensors model() override { return {}; }
  Tensors state() const override {
    Tensors now;
    now.set("epoch", std::vector{epoch});
    return now;
  }
  void restore(const Tensors& state) override { epoch = state.span<Index>("epoch")[0]; }

  GraphPtr graph;
  Schedule usual = {.validate_every = 20};
  Index epoch = 0;
  Index best_at = 0;
  Index diverges_at = 0;
  std::vector<Index> links_seen;
};

class TrainingLoop : public testing::Test {
 protected:
  TrainingRecord run(Index epochs) {
    return train(learner, stages, {epochs, [](const Predictor&) { return Tensors(); }}, Context(1));
  }
  Stages stages = plan_stages(std::make_shared<const GraphData>(small_planted(100).graph), {}, 0);
  CountingLearner learner{stages.first.graph};
};

TEST_F(TrainingLoop, RunsExactlyTheEpochsAskedForAndEndsOnEverything) {
  EXPECT_EQ(run(6).validated_epochs, 4);
  EXPECT_THAT(learner.links_seen, testing::ElementsAre(380, 380, 380, 380, 400, 400));
}

TEST_F(TrainingLoop, StopsWhenScoresDoNotImprove) {
  const TrainingRecord record = run(0);
  EXPECT_EQ(record.validated_epochs, 100);
  EXPECT_EQ(record.epochs, 150);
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

// The loop's decisions, with a learner that only counts.
#include "train/training.hpp"

#include <cmath>

#include "methods/untrained.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// Its validation scores never change.
struct CountingLearner final : Learner {
  explicit CountingLearner(GraphPtr first) : graph(std::move(first)) {}
  void use(GraphPtr more) override { graph = std::move(more); }
  void start_from(const GraphData&, const Tensors&) override {}
  Scores run_epoch(Index epoch) override {
    links_seen.push_back(graph->link_count());
    return {{"links", epoch == diverges_at ? std::nan("") : 1}};
  }
  std::unique_ptr<Predictor> review(const Holdback&) override {
    return std::move(untrained_baselines(graph)[0].predictor);
  }
  std::unique_ptr<Predictor> tune(const Holdback& held) override { return review(held); }
  Tensors model() override { return {}; }
  Tensors state() const override { return {}; }
  void restore(const Tensors&) override {}

  GraphPtr graph;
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

TEST_F(TrainingLoop, ReportsDivergence) {
  learner.diverges_at = 3;
  EXPECT_THAT([&] { run(6); }, fails_with<Error>("diverged: the loss on links is nan at epoch 3"));
}

}  // namespace
}  // namespace graphkeel

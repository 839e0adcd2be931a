#include <cmath>

#include "core/csr.hpp"
#include "device/functors/rrge/pair_loss_cells.hpp"
#include "learn/nn/lbfgs.hpp"
#include "learn/nn/optimiser.hpp"
#include "learn/nn/task_weights.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

TEST(Lbfgs, FindsTheEndOfRosenbrocksValley) {
  Lbfgs solver({-1.2F, 1}, 1e-7);
  solver.iterate(
      [](auto x, auto gradient) {
        const double across = x[1] - double{x[0]} * x[0];
        gradient[0] = static_cast<float>(-400 * x[0] * across - 2 * (1 - x[0]));
        gradient[1] = static_cast<float>(200 * across);
        return 100 * across * across + (1 - x[0]) * (1 - x[0]);
      },
      60);
  EXPECT_THAT(solver.point(), testing::Each(testing::FloatNear(1, 1e-3F)));
}

TEST(Lbfgs, MinimisingTheGammaLossRecoversTheTrueLogRatio) {
  // Two kinds of pair and three weights, with a free r for each of the six.
  const float joint[] = {0.30F, 0.15F, 0.05F, 0.10F, 0.10F, 0.30F};
  const float independent[] = {0.2F, 0.125F, 0.175F, 0.2F, 0.125F, 0.175F};
  const auto cpu = make_cpu_backend(Context(1));
  for (float gamma : {0.0F, 0.5F, 5.0F}) {
    Lbfgs solver(Array<float>(6), 1e-5);
    solver.iterate(
        [&](std::span<const float> r, std::span<float> gradient) {
          const Id levels[6] = {};
          const float one = 1;
          const float zero = 0;
          float loss = 0;
          float factor = 0;
          std::ranges::fill(gradient, 0);
          for (float sign : {1.0F, -1.0F}) {
            const PairCells cells{
                {r.data(), 1, 6}, sign > 0 ? joint : independent, {gradient.data(), 1, 6}, &zero};
            cpu->for_cells(cells.scores,
                           RatioLoss{{gamma}, cells, sign, 0.5F, levels, 0, &one, &zero}, {&loss});
          }
          GammaLogarithm{gamma, &loss, &factor}(0);
          for (float& grad : gradient) grad *= factor;
          return loss;
        },
        200);
    for (int k = 0; k < 6; ++k)
      EXPECT_NEAR(solver.point()[k], std::log(joint[k] / independent[k]), 0.01) << gamma;
  }
}

TEST(Optimiser, ARarelyUsedRowMovesAsFarAsUnderDenseAdam) {
  const auto cpu = make_cpu_backend(Context(1));
  Parameters parameters(
      *cpu,
      {{"dense", 2, 1},
       {.name = "listed", .rows = 2, .cols = 1, .update = Update::adam_on_used_rows}},
      0);
  Optimiser optimiser(*cpu, parameters);
  const Csr first_row = Csr::from_cells(1, 2, Array<Pair>{{0, 0}});
  const float grad = -1;
  for (int step = 1; step < 2000; ++step) {
    for (const char* name : {"dense", "listed"}) {
      if (step % 200 == 0)
        cpu->scatter(
            {first_row.view(), {&grad, 1, 1}, parameters.gradient(name), parameters.used(name)});
    }
    optimiser.step(0.01F);
  }
  EXPECT_GT(parameters.value("dense")(0, 0), 1);
  EXPECT_NEAR(parameters.value("listed")(0, 0) / parameters.value("dense")(0, 0), 1, 0.03);
  EXPECT_EQ(parameters.value("listed")(1, 0), 0);
}

TEST(Optimiser, TheAverageLagsByAboutItsMemoryAtEveryStep) {
  const auto cpu = make_cpu_backend(Context(1));
  Parameters parameters(*cpu, {{"value", 1, 1}}, 0);
  Optimiser optimiser(*cpu, parameters, 20);
  for (int step = 1; step <= 310; ++step) {
    parameters.gradient("value")(0, 0) = -1;  // so that every step moves by the rate
    optimiser.step(1);
    const float lag =
        parameters.value("value")(0, 0) - parameters.view(optimiser.average(), "value")(0, 0);
    if (step <= 300) continue;
    EXPECT_NEAR(lag, 19, 2) << step;
  }
}

/// The weights of two tasks after 680 steps in which neither their losses nor their unweighted
/// gradients change.
TaskWeights::ByTask settled_weights(const Options& options, float loss, float norm) {
  const auto cpu = make_cpu_backend(Context(1));
  TaskWeights weights(*cpu, {"plain", "other"}, Settings(options, task_weight_options("fixed")),
                      680);
  for (int step = 0; step < 680; ++step) {
    for (Index task = 0; task < 2; ++task) {
      *weights.loss(task) = task == 0 ? 1 : loss;
      *weights.squares(task) = std::pow(*weights.weight(task) * (task == 0 ? 1 : norm), 2.0F);
    }
    weights.update();
  }
  return weights.weights();
}

TEST(TaskWeights, EachRuleSettlesWhereItsEquationSays) {
  EXPECT_EQ(settled_weights({}, 4, 3)["other"], 1);
  EXPECT_NEAR(settled_weights({{"weighting", "jame"}}, 4, 3)["other"], 0.32, 1e-3);
  EXPECT_FLOAT_EQ(settled_weights({{"weighting", "jame"}, {"weight-rate", 0.01}}, 4, 3)["other"],
                  0.05F);
  EXPECT_NEAR(settled_weights({{"weighting", "uncertainty"}}, 2, 3)["other"], 0.5, 0.02);
  EXPECT_NEAR(settled_weights({{"weighting", "gradnorm"}}, 4, 3)["other"], 0.5, 0.02);
}

}  // namespace
}  // namespace graphkeel

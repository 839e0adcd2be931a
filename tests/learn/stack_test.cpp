#include "learn/stack/stack.hpp"

#include "core/random.hpp"
#include "labels/label_loss.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

TEST(Stack, KeepsAMemberOnlyIfItRemovesTheLeastGain) {
  // The first stage knows all of a quantity but for noise, of which the member knows a twentieth.
  constexpr Index kRows = 20'000;
  Random random(0, "stack");
  Matrix truth(kRows, 1);
  Matrix first(kRows, 1);
  Matrix member(kRows, 1);
  const Matrix base(kRows, 1);
  for (Index i = 0; i < kRows; ++i) {
    first(i, 0) = static_cast<float>(random.normal());
    member(i, 0) = 0.23F * static_cast<float>(random.normal());
    truth(i, 0) = first(i, 0) + member(i, 0) + static_cast<float>(random.normal());
  }
  GraphData graph;
  graph.quantity = {0};
  const auto fitted = [&](double min_gain) {
    const TuneSet tune{.truth = truth,
                       .base = base,
                       .members = {{member, 0.5F}},
                       .first_stage = std::as_const(first).view(),
                       .min_gain = min_gain};
    return Stack::fit(loss_for(graph), tune, all_ids(kRows));
  };
  EXPECT_TRUE(fitted(0.01).uses_members());
  EXPECT_FALSE(fitted(0.1).uses_members());
  EXPECT_NEAR(fitted(0.1).first_stage, 1, 0.05);
}

}  // namespace
}  // namespace graphkeel

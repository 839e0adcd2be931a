#include "math/losses.hpp"

#include "support/helpers.hpp"

namespace graphkeel {
namespace {

template <class Loss>
void expect_slope_matches_values(const Loss& loss) {
  constexpr float kStep = 2e-3F;
  for (float x : {-3.0F, -0.4F, -0.01F, 0.02F, 0.6F, 2.5F}) {
    EXPECT_NEAR(loss(x).slope, (loss(x + kStep).value - loss(x - kStep).value) / (2 * kStep), 2e-3)
        << "at " << x;
  }
}

TEST(Losses, SlopesMatchFiniteDifferences) {
  expect_slope_matches_values(LogisticLoss());
  expect_slope_matches_values(HuberLoss());
  for (float gamma : {0.0F, 0.5F, 5.0F, 30.0F}) expect_slope_matches_values(GammaLoss{gamma});
}

TEST(Losses, GammaFollowsItsFormulaAndItsLimit) {
  for (float margin : {-4.0F, 0.0F, 1.5F}) {
    EXPECT_NEAR(GammaLoss{0.5F}(margin).value,
                (1 - std::pow(sigmoid(1.5F * margin), 1.0 / 3)) / 0.5, 1e-5);
    EXPECT_NEAR(GammaLoss{1e-5F}(margin).value, std::log1p(std::exp(-margin)), 1e-3);
  }
}

TEST(Losses, AHopelessPairStopsPullingOnlyUnderGamma) {
  EXPECT_FLOAT_EQ(GammaLoss{30}(-1e4F).value, 1.0F / 30);
  EXPECT_EQ(GammaLoss{30}(-1e4F).slope, 0);
  EXPECT_EQ(LogisticLoss()(-1e4F).slope, -1);
}

}  // namespace
}  // namespace graphkeel

#include "device/functors/losses.hpp"

#include "support/helpers.hpp"

namespace graphkeel {
namespace {

template <class Loss>
void expect_grad_matches_values(const Loss& loss) {
  constexpr float kStep = 2e-3F;
  for (float x : {-3.0F, -0.4F, -0.01F, 0.02F, 0.6F, 2.5F}) {
    EXPECT_NEAR(loss(x).grad, (loss(x + kStep).value - loss(x - kStep).value) / (2 * kStep), 2e-3)
        << "at " << x;
  }
}

TEST(Losses, GradientsMatchFiniteDifferences) {
  expect_grad_matches_values(LogisticLoss());
  expect_grad_matches_values(HuberLoss());
  for (float gamma : {0.0F, 0.5F, 5.0F, 30.0F}) expect_grad_matches_values(GammaLoss{gamma});
}

TEST(Losses, GammaFollowsItsFormulaAndItsLimit) {
  for (float margin : {-4.0F, 0.0F, 1.5F}) {
    EXPECT_NEAR(GammaLoss{0.5F}(margin).value,
                (1 - std::pow(sigmoid(1.5F * margin), 1.0 / 3)) / 0.5, 1e-5);
    EXPECT_NEAR(GammaLoss{1e-5F}(margin).value, std::log1p(std::exp(-margin)), 1e-3);
  }
}

TEST(Losses, BetaFollowsItsFormulaAndItsLimitAndStaysFinite) {
  for (float beta : {0.0F, 0.05F, 0.5F, 1.0F})
    expect_grad_matches_values([&](float eta) { return BetaLoss{beta}(eta - 2, 3); });
  for (float eta : {-4.0F, 0.0F, 1.5F}) {
    EXPECT_NEAR(BetaLoss{0.5F}(eta, 2).value, std::exp(1.5 * eta) / 1.5 - 4 * std::expm1(0.5 * eta),
                1e-4);
    EXPECT_NEAR(BetaLoss{1e-5F}(eta, 2).value, std::exp(eta) - 2 * eta, 1e-3);
    EXPECT_NEAR(BetaLoss{0}(eta, 2).value, std::exp(eta) - 2 * eta, 1e-5);
  }
  for (float eta : {-1e4F, 1e4F}) {
    EXPECT_TRUE(std::isfinite(BetaLoss{10}(eta, 100).value));
    EXPECT_GE(BetaLoss{10}(eta, 100).grad * eta, 0);
  }
}

TEST(Losses, TheVectorFunctionsMatchTheLibrarys) {
  for (float x = -39; x < 79; x += 0.37F) EXPECT_NEAR(VectorMath::exp(x) / std::exp(x), 1, 5e-7);
  for (float x = 1; x > 1e-9F; x *= 0.7F)
    EXPECT_NEAR(VectorMath::log1p(x) / std::log1p(x), 1, 5e-7);
}

TEST(Losses, AHopelessPairStopsPullingOnlyUnderGamma) {
  EXPECT_FLOAT_EQ(GammaLoss{30}(-1e4F).value, 1.0F / 30);
  EXPECT_EQ(GammaLoss{30}(-1e4F).grad, 0);
  EXPECT_EQ(LogisticLoss()(-1e4F).grad, -1);
}

}  // namespace
}  // namespace graphkeel

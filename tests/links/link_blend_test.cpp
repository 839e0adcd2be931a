#include "links/rerank/link_blend.hpp"

#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// Each query picks one of 20 candidates, by a softmax of `first` x the first stage + `network` x
/// the network + `feature` x its best feature.
LinkBlend blend_of_choices(double first, const LinkBlendConfig& config = {}, double network = 2,
                           double feature = 0) {
  constexpr Index kQueries = 3000;
  constexpr Index kRows = 20;
  Random random(0, "choices");
  Array<BlendInputs> inputs(kQueries * kRows);
  for (Index q = 0; q < kQueries; ++q) {
    double best = -INFINITY;
    for (BlendInputs& own : std::span(inputs).subspan(q * kRows, kRows)) {
      own = {4 * to_unit(random.word()), 2 * to_unit(random.word())};
      if (feature != 0) own.feature = 4 * to_unit(random.word());
      const double utility = first * own.first + network * own.network + feature * own.feature -
                             std::log(-std::log(random.uniform()));
      if (utility > best) std::swap(own, inputs[q * kRows]);
      best = std::max(best, utility);
    }
  }
  const std::vector queries(kQueries, Rows{{0}, 1, all_ids(kRows), Array(kRows, 1.0)});
  return LinkBlend(LinkBlend::fit(
                       queries, inputs, [](Pair) { return true; }, config)
                       .tensors());
}

TEST(LinkBlend, FindsTheWeightsThatMadeTheChoices) {
  const LinkBlend blend = blend_of_choices(0.5);
  EXPECT_NEAR(blend.of({-4, 0}) - blend.of({-5, 0}), 0.5, 0.06);
  EXPECT_NEAR(blend.of({0, 1}) - blend.of({0, 0}), 2, 0.15);
  EXPECT_EQ(blend.of({1, 9, true}), blend.of({1, 0, true}));
}

TEST(LinkBlend, DropsAMemberThatDoesNotHelp) {
  const LinkBlend blend = blend_of_choices(0);
  EXPECT_EQ(blend.of({-4, 1}), blend.of({4, 1}));
  EXPECT_NEAR(blend.of({0, 1}) - blend.of({0, 0}), 2, 0.15);
}

TEST(LinkBlend, OnShortlistsIgnoresTheOtherRows) {
  // The better of two listed rows wins three times in four. An unlisted row is better still.
  constexpr Index kQueries = 2000;
  Array<BlendInputs> inputs;
  for (Index q = 0; q < kQueries; ++q) {
    const float won = q % 4 == 0 ? 0 : 1;
    inputs.insert(inputs.end(), {{.network = won}, {.network = 1 - won}, {.network = 2}});
  }
  const std::vector queries(kQueries, Rows{{0}, 1, all_ids(3), {1, 1, 1}, {true, true, false}});
  const auto slope = [&](bool on_shortlists) {
    const LinkBlend blend = LinkBlend::fit(queries, inputs, [](Pair) { return true; },
                                           {.on_shortlists = on_shortlists});
    return blend.of({.network = 1}) - blend.of({.network = 0});
  };
  EXPECT_NEAR(slope(true), std::log(3), 0.05);
  EXPECT_LT(slope(false), 0.9);
}

TEST(LinkBlend, TrustsTheVectorsToProposeOnlyIfTheyFindItsBest) {
  // The feature tells a link from a crowd of 100, and the vectors tell it from one rival. They put
  // it above the crowd in a share of the queries.
  const auto suffice = [](Index of_ten) {
    constexpr Index kQueries = 1000;
    Array<BlendInputs> inputs;
    for (Index q = 0; q < kQueries; ++q) {
      const float own = q % 10 < of_ten ? 1 : -1;
      inputs.insert(inputs.end(),
                    {{.feature = 8, .affinity = own}, {.feature = 8, .affinity = own - 1}, {}});
    }
    const std::vector queries(kQueries, Rows{{0}, 1, all_ids(3), {1, 1, 100}});
    const LinkBlend blend =
        LinkBlend::fit(queries, inputs, [](Pair) { return true; }, {.with_network = false});
    EXPECT_TRUE(blend.uses_ranking_vectors());
    return LinkBlend(blend.tensors()).vectors_suffice();
  };
  EXPECT_TRUE(suffice(10));
  EXPECT_FALSE(suffice(8));
}

TEST(LinkBlend, KeepsAnOrderWithoutAnyCase) {
  const LinkBlend blend = LinkBlend::fit({}, {}, {}, {});
  EXPECT_GT(blend.of({1, 0}), blend.of({0, 0}));
  EXPECT_GT(blend.of({0, 1}), blend.of({0, 0}));
}

TEST(LinkBlend, ThatIsHingedLeavesUnlikelyPairsToTheFirstStage) {
  const LinkBlend blend = blend_of_choices(0.5, {.may_hinge = true, .hinge_cost = 1});
  EXPECT_EQ(blend.of({-3, -1}), -3);
  EXPECT_EQ(blend.of({-3, -7}), -3);
  EXPECT_GT(blend.of({-3, 3}), -1);
}

TEST(LinkBlend, IsNotHingedWhereTheFirstStageIsWeak) {
  EXPECT_FALSE(blend_of_choices(0, {.may_hinge = true}, 5).hinged());
  EXPECT_TRUE(blend_of_choices(1, {.may_hinge = true}, 0.2).hinged());
}

TEST(LinkBlend, FallsBackOnTheBestFeature) {
  const LinkBlend blend = blend_of_choices(0, {}, 0, 1.5);
  EXPECT_NEAR(blend.of({.feature = 3}) - blend.of({.feature = 2}), 1.5, 0.1);
  EXPECT_FALSE(blend.uses_network());
}

TEST(LinkBlend, KeepsTheNetworkOnlyAsFarAsItGains) {
  EXPECT_TRUE(blend_of_choices(0, {}, 0.3, 1.5).uses_network());
  EXPECT_FALSE(blend_of_choices(0, {.simpler_cost = 0.06}, 0.3, 1.5).uses_network());
  EXPECT_TRUE(blend_of_choices(0, {.simpler_cost = 0.06}, 4, 0.5).uses_network());
}

}  // namespace
}  // namespace graphkeel

#include "core/random.hpp"
#include "learn/trees/booster.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

/// The target is whether the first two columns differ in sign. A fifth of the third is unknown.
struct XorRows {
  explicit XorRows(Index count) : rows(count, 3) {
    Random random(1, "xor");
    for (Index i = 0; i < count; ++i) {
      for (Index j = 0; j < 3; ++j) rows(i, j) = 2 * to_unit(random.word()) - 1;
      if (i % 5 == 0) rows(i, 2) = NAN;
      targets.push_back(rows(i, 0) * rows(i, 1) < 0 || i % 5 == 0 ? 1 : 0);
    }
  }

  Matrix rows;
  Array<float> targets;
};

TEST(Forest, PredictsWhatXGBoostDoesAlsoWhenSavedAndForUnknownValues) {
  const XorRows data(400);
  for (const Index exact_cells : {0, 10000}) {
    Booster booster({data.rows, data.targets, {}, true, 0.3F}, data.rows,
                    {.max_exact_cells = exact_cells, .rate = 0.3, .column_share = 1}, 1);
    booster.grow(40);
    const Forest forest(booster.forest(40, all_ids(3)).tensors(), 3);
    const Array<float> margins = booster.watched_margins();
    Index right = 0;
    for (Index i = 0; i < 400; ++i) {
      EXPECT_NEAR(forest.predict(data.rows.row(i)), margins[i], 1e-4);
      right += (margins[i] > 0) == (data.targets[i] > 0) ? 1 : 0;
    }
    EXPECT_GT(right, 380);
  }
}

TEST(Forest, PredictsWhatXGBoostDoesOnFlagsThatAreMostlyZero) {
  Random random(1, "flags");
  Matrix rows(500, 6);
  Array<float> targets;
  for (Index i = 0; i < 500; ++i) {
    for (Index j = 0; j < 5; ++j) rows(i, j) = random.below(5) == 0 ? 1 : 0;
    rows(i, 5) = to_unit(random.word());
    targets.push_back(2 * rows(i, 0) - rows(i, 1) * rows(i, 5));
  }
  Booster booster({rows, targets}, rows, {.rate = 0.3, .column_share = 1}, 1);
  booster.grow(60);
  const Forest forest = booster.forest(60, all_ids(6));
  const Array<float> margins = booster.watched_margins();
  for (Index i = 0; i < 500; ++i) {
    ASSERT_NEAR(forest.predict(rows.row(i)), margins[i], 1e-4);
    ASSERT_NEAR(margins[i], targets[i], 0.3);
  }
}

TEST(Forest, ItsCreditsSumToThePredictionLessOneConstant) {
  const XorRows data(200);
  Booster booster({data.rows, data.targets}, data.rows, {.column_share = 1}, 1);
  booster.grow(20);
  const Forest forest = booster.forest(20, all_ids(3));
  Array<float> rests;
  for (Index i = 0; i < 200; ++i) {
    float& rest = rests.emplace_back(forest.predict(data.rows.row(i)));
    forest.attribute(data.rows.row(i), [&](Id, float change) { rest -= change; });
  }
  EXPECT_THAT(rests, testing::Each(testing::FloatNear(rests[0], 1e-4F)));
}

TEST(Forest, SavedTreesOverOtherFeaturesAreRefused) {
  const XorRows data(200);
  Booster booster({data.rows, data.targets}, data.rows, {.column_share = 1}, 1);
  booster.grow(5);
  EXPECT_THROW(Forest(booster.forest(5, all_ids(3)).tensors(), 2), InputError);
}

}  // namespace
}  // namespace graphkeel

#include <cmath>

#include "graph/attribute_coding.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

template <class Draw>
Array<float> drawn_column(const Draw& draw) {
  Random random(0, "column");
  Array<float> values(600);
  for (float& value : values) value = static_cast<float>(draw(random));
  return values;
}

TEST(RobustScale, AFewWildValuesLeaveTheRestAsTheyWere) {
  Array<float> ages = drawn_column([](Random& random) { return 50 + 30 * random.uniform(); });
  const RobustScale clean = RobustScale::fit(ages);
  EXPECT_NEAR(clean.standardised(80) - clean.standardised(50), std::sqrt(12), 0.1);
  for (const Index wild : {1, 25}) {
    for (const float value : {99999.0F, -9999.0F, 3e38F}) {
      Array<float> spoiled = ages;
      std::fill_n(spoiled.begin(), wild, value);
      const RobustScale scale = RobustScale::fit(spoiled);
      for (const float age : {50.0F, 80.0F})
        EXPECT_NEAR(scale.standardised(age), clean.standardised(age), 0.15)
            << wild << " of " << value;
      EXPECT_EQ(std::abs(scale.standardised(value)), 5);
    }
  }
}

TEST(RobustScale, AHeavyTailKeepsItsLowerHalfApartAndComesBackInItsOwnUnits) {
  const RobustScale scale = RobustScale::fit(
      drawn_column([](Random& random) { return 3e4 * std::exp(2 * random.normal()); }));
  EXPECT_GT(scale.standardised(3e4F) - scale.standardised(4e3F), 0.7);  // 0.06 if it were linear
  for (const float income : {4e3F, 3e4F, 2e6F})
    EXPECT_NEAR(scale.in_own_units(scale.standardised(income)) / income, 1, 1e-3);
}

TEST(RobustScale, CopesWithConstantAndNearlyConstantColumns) {
  Array<float> values(100, 7);
  EXPECT_EQ(RobustScale::fit(values).standardised(7), 0);
  values[0] = 8;
  EXPECT_EQ(RobustScale::fit(values).standardised(8), 5);
  EXPECT_EQ(RobustScale::fit({}).standardised(1), 0);
}

TEST(AttributeCoding, AWildCountDoesNotShrinkItsColumn) {
  GraphData graph = small_planted().graph;
  const Csr before = AttributeCoding(graph.attributes).inputs(graph.attributes);
  edit_attributes(graph, [](Csr& values) { values.values[0] = 99999; });
  const Csr after = AttributeCoding(graph.attributes).inputs(graph.attributes);
  EXPECT_TRUE(after.rows_at(all_ids(400, 1)) == before.rows_at(all_ids(400, 1)));
}

}  // namespace
}  // namespace graphkeel

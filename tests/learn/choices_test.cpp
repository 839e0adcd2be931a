#include "learn/stack/choices.hpp"

#include <cmath>

#include "core/random.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

TEST(Choices, OnlyASignedTermMayWeighBelowZero) {
  // The log odds of a yes are a - b - c - 1.
  Choices choices({{1}, {1}, {0, true}});
  Random random(0, "choices");
  const Array<float> no(4);
  for (int k = 0; k < 20000; ++k) {
    const Array<float> yes = {2 * to_unit(random.word()), to_unit(random.word()) - 0.5F,
                              2 * to_unit(random.word()), -1};
    const bool said = random.uniform() < 1 / (1 + std::exp(1 - yes[0] + yes[1] + yes[2]));
    choices.add_chosen(said ? yes : no);
    choices.add_other(said ? no : yes);
  }
  const Stack stack = choices.fit(2);
  EXPECT_NEAR(stack.members[0], 1, 0.1);
  EXPECT_EQ(stack.members[1], 0);
  EXPECT_NEAR(stack.members[2], -1, 0.1);
  EXPECT_NEAR(stack.base, 1, 0.1);
}

TEST(Choices, WeighsCasesAndSampledRows) {
  // Against 4 like it, a row is chosen in 300 of 400 cases, so its odds are 12 to 1.
  Choices choices({Choices::Term{1}});
  const Array<float> own = {1, 0};
  const Array<float> other = {0, 0};
  choices.add_chosen(own, 0, 300);
  choices.add_other(other, std::log(4));
  choices.add_chosen(other, std::log(4), 100);
  choices.add_other(own);
  EXPECT_NEAR(choices.fit(1e-3).members[0], std::log(12), 0.02);
}

}  // namespace
}  // namespace graphkeel

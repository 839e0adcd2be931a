#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "graph/names.hpp"
#include "learn/search/neighbours.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

TEST(TopK, GivesWhatSortingGives) {
  Random random(0, "top k");
  for (int trial = 0; trial < 400; ++trial) {
    // Few distinct values make ties, and some lists come in order.
    const Index levels = 1 + random.below(trial % 2 == 0 ? 5 : 5000);
    Array<float> scores(random.below(trial % 3 == 0 ? 6000 : 600));
    for (float& score : scores) score = static_cast<float>(2 * random.below(levels) - levels) / 8;
    if (trial % 5 == 0) std::ranges::sort(scores);
    if (trial % 7 == 0) std::ranges::reverse(scores);
    Ranking sorted;
    for (Id id = 0; id < std::ssize(scores); ++id) sorted.push_back({id, scores[id]});
    std::ranges::sort(sorted, ranks_before);

    const Index count = random.below(200);
    const Ranking best = best_of(scores, count);
    ASSERT_EQ(std::ssize(best), std::min(count, std::ssize(scores)));
    for (std::size_t k = 0; k < best.size(); ++k) {
      ASSERT_EQ(best[k].id, sorted[k].id);
      ASSERT_EQ(best[k].score, sorted[k].score);
    }
  }
}

TEST(TopK, PassesOverWhatIsExcludedOrNotANumber) {
  Array<float> scores(5000, kExcluded);
  for (std::size_t k = 0; k < scores.size(); k += 2) scores[k] = NAN;
  scores[4999] = 1;
  scores[64] = scores[128] = -3;
  EXPECT_THAT(ids_of(best_of(scores, 10)), testing::ElementsAre(4999, 64, 128));
  EXPECT_THAT(ids_of(best_of(scores, 2)), testing::ElementsAre(4999, 64));
}

TEST(TopK, SortsALongListWhole) {
  Array<float> scores(40'000);
  for (std::size_t k = 0; k < scores.size(); ++k) scores[k] = -static_cast<float>(k);
  EXPECT_EQ(ids_of(best_of(scores, 40'000)), all_ids(40'000));
}

}  // namespace
}  // namespace graphkeel

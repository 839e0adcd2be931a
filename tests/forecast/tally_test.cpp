#include "forecast/features/tally.hpp"

#include <gtest/gtest.h>

#include <set>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "forecast/features/partners.hpp"
#include "forecast/features/triads.hpp"

namespace graphkeel {
namespace {

constexpr Id kTallyNodes = 8;

/// Events between a few nodes, with many ties in time, and questions among and beyond them.
struct RandomEvents {
  RandomEvents() {
    Random random(3, "tally events");
    for (int k = 0; k < 120; ++k) {
      sources.push_back(static_cast<Id>(random.below(kTallyNodes)) - 1);  // some are kNone
      targets.push_back(static_cast<Id>(random.below(kTallyNodes)));
      times.push_back(static_cast<double>(random.below(30)));
      values.push_back(k % 7 == 0 ? NAN : static_cast<float>(random.normal()));
    }
    for (int k = 0; k < 60; ++k) {
      firsts.push_back(static_cast<Id>(random.below(kTallyNodes + 1)) - 1);
      seconds.push_back(static_cast<Id>(random.below(kTallyNodes)));
      asked.push_back(static_cast<double>(random.below(35)));
    }
    order = in_time_order(times);
  }

  /// The other ends of a node's events before question `i`.
  std::set<Id> partners(Id node, bool incoming, Index i) const {
    std::set<Id> found;
    for (std::size_t k = 0; k < times.size(); ++k) {
      if (node != kNone && (incoming ? targets : sources)[k] == node && times[k] < asked[i])
        found.insert((incoming ? sources : targets)[k]);
    }
    found.erase(kNone);
    return found;
  }

  Array<Id> sources, targets, firsts, seconds, order;
  Array<double> times, asked;
  Array<float> values;
};

float shared_count(const std::set<Id>& a, const std::set<Id>& b) {
  return static_cast<float>(std::ranges::count_if(a, [&](Id node) { return b.contains(node); }));
}

TEST(Tally, IsWhatTheEarlierEventsGiveWhenCountedOneByOne) {
  using enum Statistic;
  constexpr double kUnit = 1.5;
  const RandomEvents all;
  const Timeline events(all.sources, kTallyNodes, all.order, all.times);
  const std::vector<TallyColumn> columns = {{recency},    {visits},    {count, 0},
                                            {mean, 1, 0}, {sum, 2, 0}, {largest, kForever, 0}};
  Matrix out(60, 6);
  TallySweep{events, columns, 1, [&](Id row, double, float* cell) { *cell = all.values[row]; },
             kUnit,  2}
      .fill(all.firsts, all.asked, {out, 0}, Context(2));
  for (Index i = 0; i < out.rows(); ++i) {
    std::set<double> seen;
    std::array<double, 4> sums = {};  // of the count, of the mean's two parts, and of the sum
    double most = NAN;
    for (std::size_t k = 0; k < all.times.size(); ++k) {
      if (all.sources[k] != all.firsts[i] || all.firsts[i] == kNone || all.times[k] >= all.asked[i])
        continue;
      const auto weight = [&](int life) {
        return std::exp2((all.times[k] - all.asked[i]) / kUnit / kHalfLives[life]);
      };
      seen.insert(all.times[k]);
      sums[0] += weight(0);
      if (std::isnan(all.values[k])) continue;
      sums = {sums[0], sums[1] + weight(1) * all.values[k], sums[2] + weight(1),
              sums[3] + weight(2) * all.values[k]};
      most = std::fmax(most, all.values[k]);
    }
    const double expected[] = {seen.empty() ? NAN : (all.asked[i] - *seen.rbegin()) / 2,
                               static_cast<double>(seen.size()),
                               sums[0],
                               sums[1] / sums[2],
                               sums[3],
                               most};
    for (Index j = 0; j < out.cols(); ++j) {
      ASSERT_EQ(std::isnan(out(i, j)), std::isnan(expected[j])) << i << " " << j;
      ASSERT_FALSE(std::abs(out(i, j) - expected[j]) > 1e-5) << i << " " << j;
    }
  }
}

TEST(Tally, PartnersAndTriadsAreThoseOfTheEarlierEvents) {
  const RandomEvents all;
  const Timeline by_source(all.sources, kTallyNodes, all.order, all.times);
  const Timeline by_target(all.targets, kTallyNodes, all.order, all.times);
  const DataTable table{};
  const PairEvents events{all.firsts, all.seconds, all.asked, all.sources, all.targets,
                          by_source,  by_target,   all.order, table};
  Matrix out(60, 8);
  fill_partners(events, true, {out, 0}, Context(2));
  fill_triads(events, false, {out, 4}, Context(2));
  for (Index i = 0; i < out.rows(); ++i) {
    const std::set<Id> own = all.partners(all.firsts[i], false, i);
    EXPECT_EQ(out(i, 0), own.size());
    EXPECT_EQ(out(i, 3), own.size() - shared_count(own, all.partners(all.firsts[i], true, i)));
    for (int way = 0; way < 4; ++way) {
      EXPECT_EQ(out(i, 4 + way), shared_count(all.partners(all.firsts[i], way / 2 == 1, i),
                                              all.partners(all.seconds[i], way % 2 == 1, i)));
    }
  }
}

}  // namespace
}  // namespace graphkeel

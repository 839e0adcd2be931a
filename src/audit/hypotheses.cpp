#include "audit/hypotheses.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/functors/losses.hpp"

namespace graphkeel {
namespace {

// Among random false links, the log odds of being true are near
// kAuditSlope * the plain audit's - kAuditOffset + the log odds of the share of true links.
constexpr float kAuditSlope = 2;
constexpr float kAuditOffset = 2.4F;

/// Where many links look random, true ones are among them, and the least trusted are hardly more
/// often false than the next. So the log odds get a floor, which is lower where few do.
float floor_for(std::span<const float> log_odds) {
  const auto doubted = std::ranges::count_if(log_odds, [](float odds) { return odds < 0; });
  const float share = static_cast<float>(doubted + 1) / static_cast<float>(log_odds.size());
  return -1.7F + 1.25F * std::log(std::min(share / 0.1F, 1.0F));
}

float soft_max_of(float a, float b) {
  return std::max(a, b) + std::log1p(std::exp(-2 * std::abs(a - b))) / 2;
}

float implied_false_share(std::span<const float> log_odds, float intercept) {
  double sum = 0;
  for (float odds : log_odds) sum += sigmoid(-intercept - kAuditSlope * odds);
  return static_cast<float>(sum / static_cast<double>(log_odds.size()));
}

/// A few steps of expectation maximisation. The offset varies by graph, so it is a rough guess.
float suggested_false_share(std::span<const float> log_odds) {
  float share = 0.05F;
  for (int step = 0; step < 3; ++step) {
    const float intercept = std::log((1 - share) / share) - kAuditOffset;
    share = std::clamp(implied_false_share(log_odds, intercept), 0.04F, 0.3F);
  }
  return share;
}

Hypothesis like_random_pairs(std::span<const float> log_odds, float floor, float false_share) {
  float intercept = 0;
  for (int step = 0; step < 12; ++step) {  // bisection
    const bool too_many = implied_false_share(log_odds, intercept) > false_share;
    intercept += std::ldexp(too_many ? 20.0F : -20.0F, -step);
  }
  // The slope turns about the doubtful links, so that it changes the share little.
  Array<float> margins;
  for (float odds : log_odds) margins.push_back(intercept + kAuditSlope * odds);
  const Array<float> doubt = outcome_variances(std::move(margins));
  const auto pivot =
      static_cast<float>(std::inner_product(doubt.begin(), doubt.end(), log_odds.begin(), 0.0) /
                         std::accumulate(doubt.begin(), doubt.end(), 1e-9));
  return {.trusts_audit = true,
          .floor = floor,
          .pivot = pivot,
          .intercept = {intercept + kAuditSlope * pivot, 1.3F},
          .slope = {kAuditSlope, 0.5F},
          .deviation = 0.2F,
          .log_weight = 2.5F};
}

/// Such a link closes a triangle, through a node with few other neighbours, and is its weakest
/// side.
Hypothesis friends_of_friends() {
  constexpr float kDeviation = 0.15F;
  return {.intercept = {2.3F, 1.5F},
          .slope = {0, 0.3F},
          .deviation = kDeviation,
          .log_weight = -1,
          .triangles = {{kClosesAny, {-0.7F, 0.5F}},
                        {kAllocation, {-0.2F, kDeviation}},
                        {kAsMiddle, {-0.6F, kDeviation}},
                        {kBlame, {-0.4F, kDeviation}}}};
}

}  // namespace

float Hypothesis::audit_input(float log_odds) const { return soft_max_of(log_odds, floor) - pivot; }

std::vector<Hypothesis> review_hypotheses(Array<float> log_odds) {
  const float floor = floor_for(log_odds);
  for (float& odds : log_odds) odds = soft_max_of(odds, floor);
  return {like_random_pairs(log_odds, floor, 0.015F),
          like_random_pairs(log_odds, floor, suggested_false_share(log_odds)),
          friends_of_friends(),
          {.intercept = {2, 1.5F}, .slope = {0.2F, 0.6F}, .deviation = 0.45F}};
}

}  // namespace graphkeel

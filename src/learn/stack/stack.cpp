#include "learn/stack/stack.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/permutation.hpp"
#include "graph/names.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

/// The first `count` rows of the sum of weights[m] * terms[m]. A term of weight 0 may be empty.
Matrix weighted_sum(const std::vector<ConstView>& terms, std::span<const float> weights,
                    Index count) {
  Matrix sum(count, terms.back().cols);
  const View all = sum;
  for (std::size_t m = 0; m < terms.size(); ++m) {
    for (Index at = 0; at < all.size() && weights[m] != 0; ++at)
      all.data[at] += weights[m] * terms[m].data[at];
  }
  return sum;
}

/// The members' scores, and then the base.
std::vector<ConstView> terms_of(const TuneSet& tune) {
  std::vector<ConstView> terms;
  terms.reserve(tune.members.size() + 2);
  for (const MemberScores& member : tune.members) terms.push_back(member.scores);
  terms.push_back(tune.base);
  return terms;
}

struct Blend {
  /// By how many standard errors it loses less than `other`.
  double lead_over(const Blend& other) const {
    Array<double> gains(losses.size());
    std::ranges::transform(other.losses, losses, gains.begin(), std::minus());
    const double error = mean_and_error(gains).standard_error * static_cast<double>(gains.size());
    return error > 0 ? (other.loss - loss) / error : 0;
  }
  /// The share of the loss of `other` that it removes.
  float gain_over(const Blend& other) const {
    return other.loss > 0 ? static_cast<float>(std::max(1 - loss / other.loss, 0.0)) : 0;
  }

  Array<float> weights;
  Array<double> losses;  ///< of each row
  double loss = 0;       ///< their sum, plus `optimism`
  double optimism = 0;   ///< of the weights that were fitted
};

/// Weighs some terms on some rows. The last term is the base.
class Blender {
 public:
  Blender(const Objective& objective, std::vector<ConstView> terms, const TuneSet& tune,
          std::span<const Id> rows)
      : objective_(objective),
        terms_(std::move(terms)),
        truth_(tune.truth),
        l2_(tune.l2),
        rows_(rows) {}

  Blend fixed(Array<float> weights) const {
    const Matrix scores = weighted_sum(terms_, weights, rows_.empty() ? 0 : rows_.back() + 1);
    Blend blend{std::move(weights)};
    for (Id row : rows_)
      blend.losses.push_back(
          objective_.loss({scores.row(row), scores.row(row + 1)}, truth_.row(row)));
    blend.loss = std::accumulate(blend.losses.begin(), blend.losses.end(), 0.0);
    return blend;
  }

  Blend base_alone() const {
    Array<float> weights(terms_.size());
    weights.back() = 1;
    return fixed(std::move(weights));
  }

  /// Of the terms that `prior` gives a weight, pulled towards it. One whose weight would be
  /// negative or tiny gets 0: below 0 it could only be fitting noise. The base and the
  /// `signed_terms` always stay.
  Blend fitted(const Array<float>& prior, std::span<const Id> signed_terms = {}) const {
    constexpr float kTiny = 0.03F;
    const auto base = static_cast<Id>(terms_.size() - 1);
    Array<Id> kept = all_ids(base);
    std::erase_if(kept, [&](Id m) {
      const std::span scores(terms_[m].data, terms_[m].size());
      return prior[m] == 0 || std::ranges::count(signed_terms, m) > 0 ||
             std::ranges::all_of(scores, std::logical_not());
    });
    Index droppable = std::ssize(kept);  // they come first
    kept.insert(kept.end(), signed_terms.begin(), signed_terms.end());
    kept.push_back(base);
    Array<float> found;
    for (;; --droppable) {
      const auto terms = picked(terms_, kept);
      found = objective_.fit({terms.begin(), terms.end()}, truth_, rows_, picked(prior, kept), l2_);
      const auto least = std::min_element(found.begin(), found.begin() + droppable);
      if (droppable == 0 || *least >= kTiny) break;
      kept.erase(kept.begin() + (least - found.begin()));
    }
    Array<float> weights(terms_.size());
    for (std::size_t k = 0; k < kept.size(); ++k) weights[kept[k]] = found[k];
    Blend blend = fixed(std::move(weights));
    blend.optimism = static_cast<double>(kept.size()) *
                     objective_.optimism(blend.loss / static_cast<double>(rows_.size()));
    blend.loss += blend.optimism;
    return blend;
  }

 private:
  const Objective& objective_;
  std::vector<ConstView> terms_;
  ConstView truth_;
  double l2_;
  std::span<const Id> rows_;
};

/// The blend of all members, unless a baseline or the base does as well alone.
Blend blend_members(const Blender& blender, const TuneSet& tune) {
  // With few rows, more members mostly add noise, so the blend must lead by two standard errors.
  constexpr Index kFewRows = 300;
  double least_lead = tune.truth.rows < kFewRows ? 2 : 0;
  Array<float> prior(tune.members.size() + 1, 1);
  std::ranges::transform(tune.members, prior.begin(), &MemberScores::prior);
  Array<Id> signed_terms = all_ids(std::ssize(tune.members));
  std::erase_if(signed_terms, [&](Id m) { return !tune.members[m].is_signed; });
  const Blend all = blender.fitted(prior, signed_terms);
  Blend best = all;
  for (std::size_t m = 0; m < tune.members.size(); ++m) {
    if (!tune.members[m].baseline || prior[m] == 0) continue;
    Array<float> only(prior.size());
    only[m] = only.back() = 1;
    Blend alone = blender.fitted(only);
    const double lead = all.lead_over(alone);
    if (alone.weights[m] == 0 || lead >= least_lead) continue;
    least_lead = lead;
    best = std::move(alone);
  }
  Blend base = blender.base_alone();
  return base.loss <= std::min(best.loss, all.loss) ? base : best;
}

/// The members' part of the answer where no row can weigh the first stage. It follows their
/// `gain`, beside the one that the first stage once had: a half if the two are equal.
float unvalidated_share(float gain, const std::optional<FirstStageFit>& first) {
  if (!first) return gain > 0.15F ? std::min(1.5F * gain, 1.0F) : 0;
  const auto [less, more] = std::minmax(gain, first->gain);
  const float unit = std::max(std::min(more, 1 - less), 0.02F);
  return std::clamp(0.5F + (gain - first->gain) / unit, 0.0F, 1.0F);
}

}  // namespace

Stack Stack::fit(const Objective& objective, const TuneSet& tune, std::span<const Id> rows) {
  constexpr Index kMinRows = 10;             // to weigh a first stage
  constexpr double kFirstStageOptimism = 3;  // it may have fitted so many weights on its rows
  Stack stack{.members = Array<float>(tune.members.size())};
  float gain = 0;
  double optimism_per_row = 0;
  if (!tune.members.empty() && !rows.empty()) {
    const Blender blender(objective, terms_of(tune), tune, rows);
    const Blend blend = blend_members(blender, tune);
    stack.members.assign(blend.weights.begin(), blend.weights.end() - 1);
    stack.base = blend.weights.back();
    optimism_per_row = blend.optimism / static_cast<double>(rows.size());
    gain = blend.gain_over(blender.base_alone());
  }
  if (!tune.first_stage) return stack;

  // The members now count as one, beside the first stage, on the rows that it has.
  const Index count = tune.first_stage->rows;
  float share = 0;
  if (count < kMinRows) {
    const FirstStageFit first = tune.inherited.value_or(FirstStageFit());
    share = stack.uses_members() ? unvalidated_share(gain, tune.inherited) : 0;
    stack.first_stage = (1 - share) * first.weight;
    stack.base = std::lerp(first.base, stack.base, share);
    stack.first_stage_alone = tune.inherited;
  } else {
    const Matrix second = Stack{stack.members, 0, 0}.scores(tune, count);
    const Blender both(objective, {*tune.first_stage, second, tune.base}, tune,
                       {rows.begin(), std::ranges::lower_bound(rows, count)});
    const Blend first =
        std::ranges::min({both.fixed({1, 0, 1}), both.fitted({1, 0, 1})}, {}, &Blend::loss);
    // Both stages were tuned on these rows too, which flatters each as far as it counts.
    const auto fair_loss = [&](const Blend& blend) {
      return blend.loss + (blend.weights[1] != 0 ? tune.min_gain * first.loss : 0) +
             std::min(blend.weights[0], 1.0F) * kFirstStageOptimism +
             std::min(blend.weights[1], 1.0F) * optimism_per_row * static_cast<double>(count);
    };
    const Blend best = tune.members.empty()
                           ? first
                           : std::ranges::min({first, both.fixed({0, 1, stack.base}),
                                               both.fitted({0.5F, 0.5F, 1})},
                                              {}, fair_loss);
    stack.first_stage = best.weights[0];
    share = best.weights[1];
    stack.base = best.weights[2];
    stack.first_stage_alone = {first.weights[0], first.weights[2],
                               first.gain_over(both.base_alone())};
  }
  for (float& weight : stack.members) weight *= share;
  return stack;
}

Matrix Stack::scores(const TuneSet& tune, Index count) const {
  std::vector<ConstView> terms = terms_of(tune);
  Array<float> weights = members;
  terms.insert(terms.end() - 1, tune.first_stage.value_or(ConstView()));
  weights.insert(weights.end(), {first_stage, base});
  return weighted_sum(terms, weights, count);
}

bool Stack::uses_members() const { return !std::ranges::all_of(members, std::logical_not()); }

double member_gain(const Objective& objective, const TuneSet& tune, ConstView scores,
                   std::span<const Id> rows) {
  constexpr float kPrior = 0.1F;
  if (rows.empty()) return 0;
  std::vector<ConstView> terms = terms_of(tune);
  terms.insert(terms.begin(), scores);
  Array<float> prior = {0};
  for (const MemberScores& member : tune.members) prior.push_back(member.prior);
  prior.push_back(1);
  const Blender blender(objective, std::move(terms), tune, rows);
  const Blend without = blender.fitted(prior);
  prior[0] = kPrior;
  return blender.fitted(prior).gain_over(without);
}

double first_stage_gain(const Objective& objective, const TuneSet& tune) {
  const ConstView first = tune.first_stage.value_or(ConstView());
  const Array<Id> rows = all_ids(first.rows);
  const Blender blender(objective, {first, tune.base}, tune, rows);
  return blender.fixed({1, 1}).gain_over(blender.base_alone());
}

}  // namespace graphkeel

#include "links/rerank/stage_mix.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/statistics/conditional_logit.hpp"

namespace graphkeel {

StageMix::StageMix(const Tensors& saved) : hinged_(saved.span<float>("bends", 1)[0] != 0) {
  std::ranges::copy(saved.span<float>("knees", std::ssize(thresholds_)), thresholds_.begin());
  std::ranges::copy(saved.span<float>("mix", std::ssize(weights_)), weights_.begin());
}

Tensors StageMix::tensors() const {
  Tensors saved;
  saved.set("bends", std::vector{hinged_ ? 1.0F : 0});
  saved.set("knees", std::vector(thresholds_.begin(), thresholds_.end()));
  saved.set("mix", std::vector(weights_.begin(), weights_.end()));
  return saved;
}

StageMix::Terms StageMix::terms_of(StageScores scores) const {
  if (scores.cold) return {0, 0, 1};
  const float floor = hinged_ ? 0 : -INFINITY;
  return {std::max(scores.first - thresholds_[0], floor),
          std::max(scores.network - thresholds_[1], floor), 0};
}

float StageMix::base_of(StageScores scores) const {
  return scores.cold || (hinged_ && scores.first < thresholds_[0]) ? scores.first : thresholds_[0];
}

float StageMix::of(StageScores scores) const {
  const Terms terms = terms_of(scores);
  return std::inner_product(terms.begin(), terms.end(), weights_.begin(), base_of(scores));
}

StageMix StageMix::fit(std::span<const MixExample> examples, const StageMixConfig& config) {
  const auto right_of = [&](const MixExample& example) {
    return std::span(example.scores).first(std::min(example.right, config.max_right));
  };
  const auto threshold_of = [&](float StageScores::*score) {
    std::vector<float> values;
    for (const MixExample& example : examples) {
      for (const StageScores& right : right_of(example)) {
        if (!right.cold) values.push_back(right.*score);
      }
    }
    std::ranges::sort(values);
    return values.empty() ? 0
                          : values[static_cast<Index>(config.threshold_share *
                                                      static_cast<double>(values.size()))];
  };
  StageMix mix;
  mix.hinged_ = config.hinged;
  if (config.hinged) mix.weights_ = {1, 0, 0};  // the network must earn its part
  mix.thresholds_ = {threshold_of(&StageScores::first), threshold_of(&StageScores::network)};
  const auto terms = [&](StageScores scores) {
    return scores.cold && !config.with_cold_offset ? Terms() : mix.terms_of(scores);
  };
  ConditionalLogit choices(std::ssize(mix.weights_));
  for (const MixExample& example : examples) {
    for (const StageScores& right : right_of(example)) {
      choices.add_chosen(terms(right));
      for (Index k = example.right; k < std::ssize(example.scores); ++k) {
        const float lead = mix.base_of(example.scores[k]) - mix.base_of(right);
        choices.add_other(terms(example.scores[k]),
                          example.counts[k] * std::exp(std::clamp(lead, -50.0F, 50.0F)));
      }
    }
  }
  std::ranges::copy(choices.fit(mix.weights_, config.l2), mix.weights_.begin());
  return mix;
}

}  // namespace graphkeel

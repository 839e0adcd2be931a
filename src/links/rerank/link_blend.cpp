#include "links/rerank/link_blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "learn/stack/choices.hpp"

namespace graphkeel {

LinkBlend::LinkBlend(const Tensors& saved) : hinged_(saved.span<float>("bends", 1)[0] != 0) {
  std::ranges::copy(saved.span<float>("knees", std::ssize(thresholds_)), thresholds_.begin());
  std::ranges::copy(saved.span<float>("mix", std::ssize(weights_)), weights_.begin());
}

Tensors LinkBlend::tensors() const {
  Tensors saved;
  saved.set("bends", std::vector{hinged_ ? 1.0F : 0});
  saved.set("knees", std::vector(thresholds_.begin(), thresholds_.end()));
  saved.set("mix", std::vector(weights_.begin(), weights_.end()));
  return saved;
}

LinkBlend::Terms LinkBlend::terms_of(BlendInputs inputs) const {
  if (inputs.cold) return {0, 0, 1};
  const float floor = hinged_ ? 0 : -INFINITY;
  return {std::max(inputs.first - thresholds_[0], floor),
          std::max(inputs.network - thresholds_[1], floor), 0};
}

float LinkBlend::base_of(BlendInputs inputs) const {
  return inputs.cold || (hinged_ && inputs.first < thresholds_[0]) ? inputs.first : thresholds_[0];
}

float LinkBlend::of(BlendInputs inputs) const {
  const Terms terms = terms_of(inputs);
  return std::inner_product(terms.begin(), terms.end(), weights_.begin(), base_of(inputs));
}

LinkBlend LinkBlend::fit(std::span<const Rows> queries, std::span<const BlendInputs> inputs,
                         const LinkFilter& tunes, const LinkBlendConfig& config) {
  struct Case {
    const Rows* rows;
    const BlendInputs* inputs;  // of those
    Index positive;
  };
  std::vector<Case> cases;
  for (const BlendInputs* own = inputs.data(); const Rows& rows : queries) {
    const std::size_t most = cases.size() + config.max_positives;
    for (Index k = 0; k < rows.positives && cases.size() < most; ++k) {
      if (tunes(rows.pair(k))) cases.push_back({&rows, own, k});
    }
    own += rows.size();
  }
  const auto threshold_of = [&](float BlendInputs::*score) {
    std::vector<float> values;
    for (const auto& [rows, own, positive] : cases) {
      if (!own[positive].cold) values.push_back(own[positive].*score);
    }
    std::ranges::sort(values);
    return values.empty() ? 0
                          : values[static_cast<Index>(config.threshold_share *
                                                      static_cast<double>(values.size()))];
  };
  LinkBlend blend;
  blend.hinged_ = config.hinged;
  if (config.hinged) blend.weights_ = {1, 1e-3F, 0};  // the network must earn its part
  blend.thresholds_ = {threshold_of(&BlendInputs::first), threshold_of(&BlendInputs::network)};

  // The base has no weight to fit, so it is an offset, and the Stack's own base is 0.
  Choices choices({{blend.weights_[0]}, {blend.weights_[1]}, {0, true}});
  const auto values_of = [&](BlendInputs each) {
    const Terms terms = blend.terms_of(each);
    return std::array{terms[0], terms[1], config.with_cold_offset ? terms[2] : 0, 0.0F};
  };
  for (const auto& [rows, own, positive] : cases) {
    choices.add_chosen(values_of(own[positive]), blend.base_of(own[positive]));
    for (Index k = rows->positives; k < rows->size(); ++k)
      choices.add_other(values_of(own[k]), blend.base_of(own[k]) + std::log(rows->weights[k]));
  }
  // If neither member helps, the priors still give an order.
  const Stack stack = choices.fit(config.l2);
  if (stack.members[0] != 0 || stack.members[1] != 0)
    std::ranges::copy(stack.members, blend.weights_.begin());
  return blend;
}

}  // namespace graphkeel

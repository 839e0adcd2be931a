#include "links/rerank/link_blend.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>

#include "embed/ranking/ranking_embedding.hpp"
#include "learn/stack/choices.hpp"

namespace graphkeel {
namespace {

struct BlendedScore {
  float BlendInputs::*value;
  const char* name;  // of the tensor with its threshold and weight; the first two share theirs
  Choices::Term term;
};

constexpr const char* kNewcomerOffsets = "blend/newcomers";
constexpr const char* kNewcomerCeiling = "blend/newcomer_ceiling";
constexpr const char* kVectorsSuffice = "blend/vectors_suffice";
constexpr std::size_t kSharedScores = 2;
constexpr std::size_t kFirst = 0;
constexpr std::size_t kNetwork = 1;
constexpr std::size_t kFeature = 2;
constexpr std::size_t kAffinity = 4;
constexpr BlendedScore kBlendedScores[] = {
    {&BlendInputs::first, "", {0.3F}},
    {&BlendInputs::network, "", {0.8F}},
    {&BlendInputs::feature, "blend/feature", {.prior = 1e-3F, .baseline = true}},
    {&BlendInputs::plain_feature, "blend/plain_feature", {1e-3F}},
    {&BlendInputs::affinity, "blend/affinity", {0.4F}},
    {&BlendInputs::source_popularity, "blend/source_popularity", {0, true}},
    {&BlendInputs::target_popularity, "blend/target_popularity", {0, true}},
    {&BlendInputs::high_popularity, "blend/high_popularity", {0, true}},
};

/// About that of RankingEmbedding::proposals().
float proposal_score(const BlendInputs& inputs) {
  return inputs.affinity +
         RankingEmbedding::kPopularity * (inputs.source_popularity + inputs.target_popularity);
}

}  // namespace

LinkBlend::LinkBlend(const Tensors& saved)
    : hinged_(saved.span<float>("bends", 1)[0] != 0), vectors_suffice_(saved.has(kVectorsSuffice)) {
  std::ranges::copy(saved.span<float>("knees", kSharedScores), thresholds_.begin());
  const auto mix = saved.span<float>("mix", kSharedScores + 1);
  weights_ = {mix[0], mix[1]};
  weights_.back() = mix.back();
  if (saved.has(kNewcomerOffsets)) newcomer_offsets_ = saved.vector<float>(kNewcomerOffsets, 2);
  if (saved.has(kNewcomerCeiling)) newcomer_ceiling_ = saved.span<float>(kNewcomerCeiling, 1)[0];
  for (std::size_t k = kSharedScores; k < kScores; ++k) {
    if (!saved.has(kBlendedScores[k].name)) continue;
    const auto own = saved.span<float>(kBlendedScores[k].name, 2);
    std::tie(thresholds_[k], weights_[k]) = std::pair(own[0], own[1]);
  }
}

Tensors LinkBlend::tensors() const {
  Tensors saved;
  saved.set("bends", Array{hinged_ ? 1.0F : 0});
  saved.set("knees", Array{thresholds_[0], thresholds_[1]});
  saved.set("mix", Array{weights_[0], weights_[1], weights_.back()});
  if (vectors_suffice_) saved.set(kVectorsSuffice, Array<std::uint8_t>{1});
  if (!newcomer_offsets_.empty()) saved.set(kNewcomerOffsets, newcomer_offsets_);
  if (newcomer_ceiling_) saved.set(kNewcomerCeiling, Array{*newcomer_ceiling_});
  for (std::size_t k = kSharedScores; k < kScores; ++k) {
    if (weights_[k] != 0) saved.set(kBlendedScores[k].name, Array{thresholds_[k], weights_[k]});
  }
  return saved;
}

bool LinkBlend::uses_first_stage() const { return hinged_ || weights_[kFirst] != 0; }

bool LinkBlend::leans_on_first_stage() const {
  return hinged_ || weights_[kFirst] > weights_[kNetwork] / 3;
}

bool LinkBlend::uses_network() const { return weights_[kNetwork] != 0; }

bool LinkBlend::uses_ranking_vectors() const {
  return std::any_of(weights_.begin() + kAffinity, weights_.end() - 1,
                     [](float weight) { return weight != 0; });
}

LinkBlend::Terms LinkBlend::terms_of(const BlendInputs& inputs) const {
  Terms terms = {};
  terms.back() = inputs.cold ? 1 : 0;
  for (std::size_t k = 0; k < kScores && !inputs.cold; ++k)
    terms[k] = std::max(inputs.*kBlendedScores[k].value - thresholds_[k], hinged_ ? 0 : -INFINITY);
  return terms;
}

float LinkBlend::base_of(const BlendInputs& inputs) const {
  return inputs.cold || (hinged_ && inputs.first < thresholds_[0]) ? inputs.first : thresholds_[0];
}

float LinkBlend::of(const BlendInputs& inputs) const {
  const auto [source, target] = inputs.newcomers;
  if ((source || target) && !newcomer_offsets_.empty()) {
    return weights_[kNetwork] * inputs.network +
           std::max(newcomer_offsets_[source ? 0 : 1], newcomer_offsets_[target ? 1 : 0]);
  }
  const Terms terms = terms_of(inputs);
  const float score =
      std::inner_product(terms.begin(), terms.end(), weights_.begin(), base_of(inputs));
  if (!(source || target) || !newcomer_ceiling_) return score;
  // This nears the ceiling so slowly that a newcomer's own list keeps its order.
  const float room = *newcomer_ceiling_ - score;
  return *newcomer_ceiling_ - (room + std::hypot(room, 1.0F)) / 2;
}

/// Each of a few positives of each query, against that query's negatives.
class LinkBlend::Cases {
 public:
  Cases(std::span<const Rows> queries, std::span<const BlendInputs> inputs, const LinkFilter& tunes,
        const LinkBlendConfig& config)
      : config_(config) {
    for (const BlendInputs* own = inputs.data(); const Rows& rows : queries) {
      const std::size_t first = cases_.size();
      for (Index k = 0; k < rows.positives && cases_.size() < first + config.max_positives; ++k) {
        if (tunes(rows.pair(k))) cases_.push_back({&rows, own, k});
      }
      for (Case& each : std::span(cases_).subspan(first))
        each.weight = 1 / static_cast<double>(cases_.size() - first);
      own += rows.size();
    }
  }

  LinkBlend fit(bool hinged, bool with_network) const {
    const LinkBlend on_all = fit_rows(false, hinged, with_network);
    if (!config_.on_shortlists) return on_all;
    LinkBlend on_listed = fit_rows(true, hinged, with_network);
    on_listed.weights_.back() = on_all.weights_.back();  // few cold pairs are listed
    return on_listed;
  }

  LinkBlend fit_rows(bool only_listed, bool hinged, bool with_network) const {
    LinkBlend blend;
    blend.hinged_ = hinged;
    if (hinged) blend.weights_ = {1, 1e-3F};  // the network must earn its part
    Array<Choices::Term> terms;
    for (std::size_t k = 0; k < kScores; ++k) {
      blend.thresholds_[k] = threshold_of(kBlendedScores[k].value);
      terms.push_back(k < kSharedScores ? Choices::Term{blend.weights_[k]}
                                        : kBlendedScores[k].term);
    }
    terms.push_back({0, true});
    if (!with_network) {
      terms[kFeature].prior = blend.weights_[kFeature] = 1;
      terms[kNetwork].prior = blend.weights_[kNetwork] = 0;
      if (!config_.simple_has_first) terms[kFirst].prior = blend.weights_[kFirst] = 0;
    }

    // The base has no weight to fit, so it is an offset, and the Stack's own base is 0.
    Choices choices(terms);
    const auto values_of = [&](const BlendInputs& each) {
      std::array<float, kScores + 2> values = {};
      std::ranges::copy(blend.terms_of(each), values.begin());
      if (!config_.with_cold_offset) values[kScores] = 0;
      return values;
    };
    for (const auto& [rows, own, positive, weight] : cases_) {
      if (only_listed && !rows->listed[positive]) continue;
      // Busy nodes ask more often, since more of their links are hidden, but each list counts once.
      const float busy = is_incoming(rows->query.step) ? own[positive].target_popularity
                                                       : own[positive].source_popularity;
      choices.add_chosen(values_of(own[positive]), blend.base_of(own[positive]),
                         only_listed ? weight * std::min(std::exp(-busy), 3.0F) : weight);
      for (Index k = rows->positives; k < rows->size(); ++k) {
        if (!only_listed || rows->listed[k])
          choices.add_other(values_of(own[k]), blend.base_of(own[k]) + std::log(rows->weights[k]));
      }
    }
    // If no member helps, the priors still give an order.
    const Stack stack = choices.fit(config_.l2);
    if (std::any_of(stack.members.begin(), stack.members.begin() + kAffinity + 1,
                    [](float weight) { return weight != 0; }))
      std::ranges::copy(stack.members, blend.weights_.begin());
    return blend;
  }

  /// Sums over the cases.
  struct Quality {
    double loss = 0;           ///< of the softmax
    double gain = 0;           ///< discounted, as in NDCG@20
    double proposed_gain = 0;  ///< of the positives that ranking vectors would propose
  };
  Quality quality_of(const LinkBlend& blend) const {
    constexpr double kListed = 20;
    Quality sums;
    for (const auto& [rows, own, positive, weight] : cases_) {
      const double score = blend.of(own[positive]);
      double odds = 0;
      double ahead = 0;
      double proposed_ahead = 0;
      for (Index k = rows->positives; k < rows->size(); ++k) {
        const double lead = blend.of(own[k]) - score;
        odds += rows->weights[k] * std::exp(std::min(lead, 300.0));
        ahead += lead >= 0 ? rows->weights[k] : 0;
        if (proposal_score(own[k]) >= proposal_score(own[positive]))
          proposed_ahead += rows->weights[k];
      }
      sums.loss += weight * std::log1p(odds);
      const double gain = ahead < kListed ? weight / std::log2(2 + ahead) : 0;
      sums.gain += gain;
      sums.proposed_gain += proposed_ahead < config_.proposed ? gain : 0;
    }
    return sums;
  }

  /// The score of an answer that has an equal share of its query's softmax.
  float usual_score(const LinkBlend& blend) const {
    double sum = 0;
    for (const auto& [rows, own, positive, weight] : cases_) {
      double odds = 1;
      double count = 1;
      const double score = blend.of(own[positive]);
      for (Index k = rows->positives; k < rows->size(); ++k) {
        odds += rows->weights[k] * std::exp(std::min(blend.of(own[k]) - score, 300.0));
        count += rows->weights[k];
      }
      sum += score + std::log(odds / count);
    }
    return cases_.empty() ? 0 : static_cast<float>(sum / static_cast<double>(cases_.size()));
  }

  /// As LinkBlendConfig::simpler_cost says.
  LinkBlend simplified(const LinkBlend& full) const {
    const LinkBlend simple = fit(full.hinged_, false);
    const double needed = (1 - config_.simpler_cost) * quality_of(full).gain;
    for (const float share : {0.0F, 0.25F, 0.5F, 0.75F}) {
      LinkBlend between = full;
      for (std::size_t k = 0; k < between.weights_.size(); ++k)
        between.weights_[k] = std::lerp(simple.weights_[k], full.weights_[k], share);
      if (quality_of(between).gain >= needed) return between;
    }
    return full;
  }

 private:
  struct Case {
    const Rows* rows;
    const BlendInputs* inputs;  // of those
    Index positive;
    double weight = 1;  // a query's cases share 1
  };

  float threshold_of(float BlendInputs::*score) const {
    Array<float> values;
    for (const Case& each : cases_) {
      if (!each.inputs[each.positive].cold) values.push_back(each.inputs[each.positive].*score);
    }
    std::ranges::sort(values);
    return values.empty() ? 0
                          : values[static_cast<Index>(config_.threshold_share *
                                                      static_cast<double>(values.size()))];
  }

  const LinkBlendConfig& config_;
  Array<Case> cases_;
};

LinkBlend LinkBlend::fit(std::span<const Rows> queries, std::span<const BlendInputs> inputs,
                         const LinkFilter& tunes, const LinkBlendConfig& config) {
  const Cases cases(queries, inputs, tunes, config);
  LinkBlend best = cases.fit(false, config.with_network);
  if (config.may_hinge) {
    const LinkBlend hinged = cases.fit(true, config.with_network);
    if (cases.quality_of(hinged).loss <= (1 + config.hinge_cost) * cases.quality_of(best).loss)
      best = hinged;
  }
  if (config.simpler_cost > 0 && best.uses_network()) best = cases.simplified(best);
  if (!best.uses_network() && best.uses_ranking_vectors()) {
    const Cases::Quality quality = cases.quality_of(best);
    best.vectors_suffice_ = quality.proposed_gain > config.proposed_share * quality.gain;
  }
  if (!config.knows_newcomers) best.newcomer_ceiling_ = cases.usual_score(best);
  return best;
}

}  // namespace graphkeel

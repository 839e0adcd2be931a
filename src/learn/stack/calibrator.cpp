#include "learn/stack/calibrator.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "core/errors.hpp"
#include "learn/statistics/count_smoothing.hpp"

namespace graphkeel {

namespace {

/// The ranks among all cases, from a sample that is not empty.
class RankTable {
 public:
  explicit RankTable(const WeightedScores& sample) {
    for (std::size_t k = 0; k < sample.scores.size(); ++k)
      cases_.push_back({sample.scores[k], sample.weights[k]});
    std::ranges::stable_sort(cases_, std::greater(), &Case::score);
    for (std::size_t k = 1; k < cases_.size(); ++k) cases_[k].rank += cases_[k - 1].rank;
  }

  /// The weight of the best `count` of the sample.
  double weight_of_best(Index count) const {
    return cases_[std::min(count, std::ssize(cases_)) - 1].rank;
  }

  double total() const { return cases_.back().rank; }

  float score_at(double rank) const {
    const auto found = std::ranges::lower_bound(cases_, rank, {}, &Case::rank);
    return (found == cases_.end() ? cases_.back() : *found).score;
  }

  /// The weight of those whose score is at least this.
  double rank_of(float score) const {
    const auto end = std::ranges::upper_bound(cases_, score, std::greater(), &Case::score);
    return end == cases_.begin() ? 0 : end[-1].rank;
  }

 private:
  struct Case {
    float score;
    double rank;
  };
  Array<Case> cases_;
};

}  // namespace

Calibrator::Calibrator(const Tensors& saved) {
  if (!saved.has("indices")) return;
  scores_ = saved.vector<float>("indices");
  ranks_ = saved.vector<float>("ranks", std::ssize(scores_));
  log_rates_ = saved.vector<float>("log_rates", std::ssize(scores_));
  if (!std::ranges::is_sorted(scores_, std::greater()))
    fail("The tensor 'indices' of a calibrator is out of order.");
}

Tensors Calibrator::tensors() const {
  Tensors saved;
  if (empty()) return saved;
  saved.set("ranks", ranks_);
  saved.set("indices", scores_);
  saved.set("log_rates", log_rates_);
  return saved;
}

Calibrator Calibrator::fit(const WeightedScores& hits, const WeightedScores& candidates,
                           const CalibratorConfig& config) {
  if (hits.scores.empty() || candidates.scores.empty()) return {};
  const RankTable of_hits(hits);
  const RankTable ranks(candidates);
  const double each_hit = of_hits.total() / static_cast<double>(hits.scores.size());
  Calibrator fitted;
  Array<double> counts;  // in sampled hits, whose noise is Poisson
  Array<double> exposures;
  double hits_above = 0;
  double above = 0;
  for (double end = ranks.weight_of_best(config.top_samples); above < ranks.total(); end *= 2) {
    const float floor = std::numbers::sqrt2 * end < ranks.total() ? ranks.score_at(end) : -INFINITY;
    const double size = ranks.rank_of(floor) - above;
    if (size == 0) continue;
    const double found = of_hits.rank_of(floor) - hits_above;
    const double middle = above + size / 2;
    counts.push_back(found / each_hit);
    exposures.push_back((config.odds ? std::max(size - found, size / 2) : size) / each_hit);
    fitted.ranks_.push_back(static_cast<float>(middle - hits_above - found / 2));
    fitted.scores_.push_back(ranks.score_at(middle));
    hits_above += found;
    above = ranks.rank_of(floor);
  }
  for (double rate : falling_rates(counts, exposures, config.smoothness))
    fitted.log_rates_.push_back(static_cast<float>(std::log(rate)));
  return fitted;
}

Calibrator Calibrator::scaled(double rates, double ranks) const {
  Calibrator result = *this;
  for (float& log_rate : result.log_rates_) log_rate += static_cast<float>(std::log(rates));
  for (float& rank : result.ranks_) rank *= static_cast<float>(ranks);
  return result;
}

Calibrator Calibrator::moved_to(const WeightedScores& candidates) const {
  if (candidates.scores.empty()) return {};
  const RankTable ranks(candidates);
  Calibrator moved = *this;
  std::ranges::transform(ranks_, moved.scores_.begin(),
                         [&](float rank) { return ranks.score_at(rank); });
  std::ranges::sort(moved.scores_, std::greater());
  return moved;
}

double Calibrator::rate(float score) const {
  const Index passed = std::ranges::lower_bound(scores_, score, std::greater()) - scores_.begin();
  const Index above = std::max<Index>(passed - 1, 0);
  const Index below = std::min(passed, std::ssize(scores_) - 1);
  const float share =
      above == below ? 0 : (score - scores_[below]) / (scores_[above] - scores_[below]);
  return std::exp(std::lerp(log_rates_[below], log_rates_[above], share));
}

}  // namespace graphkeel

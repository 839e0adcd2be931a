#include "learn/statistics/conditional_logit.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/context.hpp"
#include "core/lanes.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

/// The sum of weight x x' over many rows x. A few rows at a time are summed in single precision.
class OuterProducts {
 public:
  explicit OuterProducts(Index width)
      : width_(width),
        row_(chunk_count(width, kLaneCount) * kLaneCount),
        recent_(width * row_.size()),
        sums_(width * width) {}

  /// x = values - mean.
  void add(const float* values, std::span<const double> mean, double weight) {
    constexpr Index kRowsAtATime = 128;
    for (Index i = 0; i < width_; ++i) row_[i] = static_cast<float>(values[i] - mean[i]);
    float* to = recent_.data();
    for (Index i = 0; i < width_; ++i, to += row_.size()) {
      const float part = static_cast<float>(weight) * row_[i];
      for (Index j = 0; j <= i; j += kLaneCount)
        store_lanes(load_lanes(to + j) + part * load_lanes(&row_[j]), to + j);
    }
    if (++rows_ % kRowsAtATime == 0) flush();
  }

  /// width x width.
  Array<double> sums() && {
    flush();
    return std::move(sums_);
  }

 private:
  void flush() {
    for (Index i = 0; i < width_; ++i) {
      for (Index j = 0; j <= i; ++j)
        sums_[j * width_ + i] = sums_[i * width_ + j] += recent_[i * std::ssize(row_) + j];
    }
    std::ranges::fill(recent_, 0);
  }

  Index width_;
  Index rows_ = 0;
  Array<float> row_;     // padded to whole Lanes
  Array<float> recent_;  // a padded row each; the lower triangle counts
  Array<double> sums_;
};

}  // namespace

struct ConditionalLogit::Expansion {
  double loss = 0;
  Array<double> gradient;
  Array<double> hessian;
};

void ConditionalLogit::add_chosen(std::span<const float> features, double count) {
  starts_.push_back(std::ssize(offsets_));
  counts_.push_back(count);
  add_other(features);
}

void ConditionalLogit::add_other(std::span<const float> features, double count) {
  features_.insert(features_.end(), features.begin(), features.end());
  offsets_.push_back(std::log(count));
}

void ConditionalLogit::add_binary(std::span<const float> features, bool yes, double count) {
  const Array<float> zeros(width_);
  add_chosen(yes ? features : zeros, count);
  add_other(yes ? zeros : features);
}

ConditionalLogit::Expansion ConditionalLogit::expand(const Array<double>& weights) const {
  Expansion at{0, Array<double>(width_), {}};
  OuterProducts hessian(width_);
  Array<double> shares;
  Array<double> mean(width_);
  for (std::size_t group = 0; group < starts_.size(); ++group) {
    const Index first = starts_[group];
    const Index end = group + 1 < starts_.size() ? starts_[group + 1] : std::ssize(offsets_);
    shares.clear();
    for (Index c = first; c < end; ++c) {
      shares.push_back(
          std::inner_product(weights.begin(), weights.end(), &features_[c * width_], offsets_[c]));
    }
    const double top = std::ranges::max(shares);
    const double count = counts_[group];
    at.loss += count * (top - shares[0]);
    for (double& share : shares) share = std::exp(share - top);
    const double total = std::accumulate(shares.begin(), shares.end(), 0.0);
    at.loss += count * std::log(total);
    // The gradient is the features' mean minus the chosen one's; the Hessian is their covariance.
    std::ranges::fill(mean, 0);
    for (Index c = first; c < end; ++c) {
      const double share = shares[c - first] /= total;
      for (Index i = 0; i < width_; ++i) mean[i] += share * features_[c * width_ + i];
    }
    for (Index i = 0; i < width_; ++i)
      at.gradient[i] += count * (mean[i] - features_[first * width_ + i]);
    for (Index c = first; c < end; ++c) {
      if (const double weight = count * shares[c - first]; weight > 1e-7)
        hessian.add(&features_[c * width_], mean, weight);
    }
  }
  at.hessian = std::move(hessian).sums();
  return at;
}

double ConditionalLogit::loss(std::span<const float> weights) const {
  return expand({weights.begin(), weights.end()}).loss;
}

Array<float> ConditionalLogit::fit(std::span<const float> prior, double l2) const {
  const auto penalised = [&](const Array<double>& weights) {
    Expansion at = expand(weights);
    for (Index i = 0; i < width_; ++i) {
      const double away = weights[i] - prior[i];
      at.loss += l2 / 2 * away * away;
      at.gradient[i] += l2 * away;
      at.hessian[i * width_ + i] += l2;
    }
    return at;
  };
  Array<double> weights(prior.begin(), prior.end());
  Expansion here = penalised(weights);
  double length = 1;
  constexpr double kNegligibleGain = 0.02;  // twice what a full step would take off the loss
  for (int trial = 0; trial < 60; ++trial) {
    const Array<double> step = solve_definite(here.hessian, here.gradient);
    if (std::inner_product(step.begin(), step.end(), here.gradient.begin(), 0.0) < kNegligibleGain)
      break;
    Array<double> next = weights;
    for (Index i = 0; i < width_; ++i) next[i] -= length * step[i];
    Expansion there = penalised(next);
    if (there.loss < here.loss) {
      weights = std::move(next);
      here = std::move(there);
      length = std::min(1.0, 2 * length);
    } else {
      length /= 4;
    }
  }
  return {weights.begin(), weights.end()};
}

}  // namespace graphkeel

#include "forecast/stack/forecast_loss.hpp"

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "device/functors/losses.hpp"

namespace graphkeel {
namespace {

template <class Function>
double mean_over(std::span<const float> values, const Function& function) {
  double sum = 0;
  for (const float value : values) sum += function(static_cast<double>(value));
  return sum / static_cast<double>(values.size());
}

float middle_of(Array<float> values) {
  std::ranges::nth_element(values, values.begin() + std::ssize(values) / 2);
  return values[values.size() / 2];
}

float bounded_exp(float margin) { return std::exp(std::clamp(margin, -30.0F, 30.0F)); }

}  // namespace

std::vector<ForecastLoss> ForecastLoss::of_classes(Id classes) {
  std::vector<ForecastLoss> all;
  for (Id k = classes == 2 ? 1 : 0; k < classes; ++k)
    all.push_back({Kind::logistic, static_cast<float>(k), 1});
  return all;
}

std::vector<ForecastLoss> ForecastLoss::of_quantity(std::span<const float> labels) {
  const auto or_one = [](double scale) { return scale > 1e-30 ? static_cast<float>(scale) : 1; };
  const double mean = mean_over(labels, std::identity());
  const double spread =
      std::sqrt(mean_over(labels, [&](double x) { return std::pow(x - mean, 2); }));
  const double skew = mean_over(labels, [&](double x) { return std::pow((x - mean) / spread, 3); });
  const bool is_heavy = skew > 2;
  const bool is_amount =
      mean > 0 && mean_over(labels, [](double x) { return std::abs(x); }) < 1.2 * mean;
  Array<float> scaled(labels.begin(), labels.end());
  if (is_heavy) std::ranges::transform(scaled, scaled.begin(), signed_root);
  const float middle = middle_of(scaled);
  const float deviation = or_one(mean_over(scaled, [&](double x) { return std::abs(x - middle); }));
  return {is_heavy && is_amount
              ? ForecastLoss(Kind::poisson, 0, or_one(mean))
              : ForecastLoss(Kind::squared, static_cast<float>(mean), or_one(spread)),
          is_heavy ? ForecastLoss(Kind::root_median, 0, deviation)
                   : ForecastLoss(Kind::median, middle, deviation)};
}

ForecastLoss::ForecastLoss(const Tensors& saved)
    : kind_(static_cast<Kind>(saved.span<std::uint8_t>("loss", 1)[0])),
      centre_(saved.span<float>("units", 2)[0]),
      scale_(saved.span<float>("units", 2)[1]) {
  if (kind_ > Kind::root_median) fail("Its loss needs a newer graphkeel.");
}

Tensors ForecastLoss::tensors() const {
  Tensors saved;
  saved.set("loss", Array{static_cast<std::uint8_t>(kind_)});
  saved.set("units", Array{centre_, scale_});
  return saved;
}

float ForecastLoss::target_of(float label) const {
  if (kind_ == Kind::logistic) return label == centre_ ? 1 : 0;
  return ((kind_ == Kind::root_median ? signed_root(label) : label) - centre_) / scale_;
}

float ForecastLoss::answer_of(float margin) const {
  if (kind_ == Kind::logistic) return sigmoid(margin);
  const float value = (kind_ == Kind::poisson ? bounded_exp(margin) : margin) * scale_ + centre_;
  return kind_ == Kind::root_median ? value * std::abs(value) : value;
}

float ForecastLoss::base_of(std::span<const float> targets) const {
  if (kind_ >= Kind::median) return middle_of({targets.begin(), targets.end()});
  const double mean = mean_over(targets, std::identity());
  const double half_a_row = 0.5 / (1 + static_cast<double>(targets.size()));
  if (kind_ == Kind::squared) return static_cast<float>(mean);
  const double rest = kind_ == Kind::logistic ? std::max(1 - mean, half_a_row) : 1;
  return static_cast<float>(std::log(std::max(mean, half_a_row) / rest));
}

Slopes ForecastLoss::slopes(float margin, float target) const {
  if (kind_ == Kind::logistic) {
    const float chance = sigmoid(margin);
    return {chance - target, chance * (1 - chance)};
  }
  if (kind_ == Kind::poisson) {
    const float mean = bounded_exp(margin);
    return {mean - target, std::max(mean, (mean + target) / 2)};
  }
  const float error = margin - target;
  if (kind_ == Kind::squared) return {error, 1};
  // sqrt(error^2 + tip^2), with the curvature of the parabola that bounds it. An error in a root
  // costs more the larger the root is.
  const float size = kind_ == Kind::root_median ? std::abs(margin) : 0;
  const float tip = 0.2F * (1 + 2 * size);
  const float weight = (1 + 3 * size) / std::sqrt(error * error + tip * tip);
  return {error * weight / 2, weight / 2};
}

float ForecastLoss::ridge_target(float target) const {
  return kind_ == Kind::poisson ? signed_root(target) : target;
}

float ForecastLoss::ridge_input(float prediction) const {
  return kind_ == Kind::poisson ? std::log(std::max(prediction, 0.0F) + 0.25F) : prediction;
}

double ForecastLoss::loss(std::span<const float> scores, const float* truth) const {
  const float margin = scores[0];
  const float target = truth[0];
  switch (kind_) {
    case Kind::logistic:
      return LogisticLoss()(target > 0 ? margin : -margin).value;
    case Kind::squared:
      return std::pow(margin - target, 2);
    case Kind::poisson:
      return bounded_exp(margin) - target * (margin + 1 - std::log(std::max(target, 1e-3F)));
    case Kind::median:
      return std::abs(margin - target);
    case Kind::root_median:
      return std::abs(margin * std::abs(margin) - target * std::abs(target));
  }
  return NAN;
}

// Each member in turn takes the share that is best, and the others keep their proportions.
Array<float> ForecastLoss::fit(const std::vector<ConstView>& members, ConstView truth,
                               std::span<const Id> rows, std::span<const float> prior,
                               double l2) const {
  constexpr int kShares = 8;
  const std::size_t count = members.size() - 1;
  const auto cost = [&](const Array<float>& weights) {
    double sum = 0;
    for (std::size_t m = 0; m < count; ++m) sum += l2 / 2 * std::pow(weights[m] - prior[m], 2);
    for (const Id row : rows) {
      float margin = 0;
      for (std::size_t m = 0; m <= count; ++m) margin += weights[m] * members[m](row, 0);
      sum += loss({&margin, 1}, truth.row(row));
    }
    return sum;
  };
  Array<float> best(count + 1, 1 / static_cast<float>(std::max<std::size_t>(count, 1)));
  best.back() = 1;
  double least = cost(best);
  for (std::size_t m = 0; m + 1 < count && best[m] < 1; ++m) {
    const Array<float> start = best;
    for (int k = 0; k <= kShares; ++k) {
      const float share = static_cast<float>(k) / kShares;
      Array<float> weights = start;
      for (std::size_t j = 0; j < count; ++j)
        weights[j] = j == m ? share : start[j] * (1 - share) / (1 - start[m]);
      if (const double own = cost(weights); own < least)
        std::tie(least, best) = std::pair(own, weights);
    }
  }
  return best;
}

}  // namespace graphkeel

#include "audit/bayesian_logit.hpp"

#include <cmath>
#include <numeric>

#include "device/backend.hpp"
#include "device/functors/losses.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {

Array<float> matrix_times(ConstView matrix, const float* vector) {
  Array<float> image(matrix.rows);
  for (Index i = 0; i < matrix.rows; ++i)
    image[i] = std::inner_product(matrix.row(i), matrix.row(i + 1), vector, 0.0F);
  return image;
}

Array<float> outcome_variances(Array<float> margins) {
  for (float& margin : margins) margin = sigmoid(margin) * sigmoid(-margin);
  return margins;
}

Matrix weighted_gram(ConstView rows, std::span<const float> weights, const Context& context) {
  Matrix scaled(rows);
  for (Index i = 0; i < rows.rows; ++i) {
    for (Index j = 0; j < rows.cols; ++j) scaled(i, j) *= weights[i];
  }
  Matrix gram(rows.cols, rows.cols);
  if (rows.rows > 0) make_cpu_backend(context)->gemm({transpose(scaled), rows, gram});
  return gram;
}

BayesianLogit::BayesianLogit(std::vector<NormalPrior> priors, Context context)
    : priors_(std::move(priors)), context_(std::move(context)) {
  for (const NormalPrior prior : priors_) weights_.push_back(prior.mean);
}

double BayesianLogit::loss(ConstView rows, std::span<const float> outcomes,
                           std::span<const float> weights) const {
  double sum = 0;
  const Array<float> margins = matrix_times(rows, weights.data());
  for (Index i = 0; i < rows.rows; ++i) {
    const double against = (1 - 2 * outcomes[i]) * margins[i];
    sum += std::max(against, 0.0) + std::log1p(std::exp(-std::abs(against)));
  }
  for (Index j = 0; j < rows.cols; ++j)
    sum += std::pow((weights[j] - priors_[j].mean) / priors_[j].deviation, 2) / 2;
  return sum;
}

// Newton's method, with a step that is shortened until the loss falls.
void BayesianLogit::fit(ConstView rows, std::span<const float> outcomes) {
  constexpr int kMaxSteps = 40;
  constexpr double kNegligibleGain = 0.005;
  double now = loss(rows, outcomes, weights_);
  Matrix precision;
  for (int steps = 0; steps < kMaxSteps; ++steps) {
    const Array<float> margins = matrix_times(rows, weights_.data());
    precision = weighted_gram(rows, outcome_variances(margins), context_);
    Array<float> gradient(rows.cols);
    for (Index j = 0; j < rows.cols; ++j) {
      const float stiffness = 1 / (priors_[j].deviation * priors_[j].deviation);
      precision(j, j) += stiffness;
      gradient[j] = stiffness * (weights_[j] - priors_[j].mean);
    }
    for (Index i = 0; i < rows.rows; ++i) {
      const float error = sigmoid(margins[i]) - outcomes[i];
      for (Index j = 0; j < rows.cols; ++j) gradient[j] += error * rows(i, j);
    }
    covariance_ = small_definite_inverse(precision);
    const Array<float> step = matrix_times(covariance_, gradient.data());
    const double before = now;
    Array<float> next(rows.cols);
    for (int shortened = 0; shortened < 8 && now == before; ++shortened) {
      for (Index j = 0; j < rows.cols; ++j)
        next[j] = weights_[j] - std::ldexp(step[j], -2 * shortened);
      if (const double there = loss(rows, outcomes, next); there < now) {
        weights_ = next;
        now = there;
      }
    }
    if (before - now < kNegligibleGain) break;
  }
  log_evidence_ = -now;
  for (const NormalPrior prior : priors_) log_evidence_ -= std::log(prior.deviation);
  for (float value : spectrum_of(precision).values)
    log_evidence_ -= std::log(std::max(value, 1e-3F)) / 2;
}

// MacKay's update of each prior's variance, with the original one as a further observation.
void BayesianLogit::fit_sparsely(ConstView rows, std::span<const float> outcomes, Index first) {
  constexpr int kRounds = 2;
  const std::vector<NormalPrior> original = priors_;
  for (int round = 0; round < kRounds; ++round) {
    for (Index j = first; j < rows.cols; ++j) {
      auto& [mean, deviation] = priors_[j];
      const float determined = std::max(1 - covariance_(j, j) / (deviation * deviation), 0.0F);
      deviation = std::hypot(original[j].deviation, weights_[j] - mean) / std::sqrt(1 + determined);
    }
    fit(rows, outcomes);
  }
}

}  // namespace graphkeel

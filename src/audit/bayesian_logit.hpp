// A logistic regression with a normal prior on each weight, in the Laplace approximation.
#pragma once

#include <span>
#include <vector>

#include "core/context.hpp"
#include "core/matrix.hpp"

namespace graphkeel {

struct NormalPrior {
  float mean;
  float deviation;
};

class BayesianLogit {
 public:
  /// Without cases, the weights are the priors' means.
  BayesianLogit(std::vector<NormalPrior> priors, Context context);

  /// Moves the weights to the posterior's mode. `rows` is cases x weights; an outcome is 0 or 1.
  void fit(ConstView rows, std::span<const float> outcomes);
  /// After fit(), gives the weights from `first` on heavy-tailed priors and fits again, so that a
  /// column that decides alone can outgrow the others (automatic relevance determination).
  void fit_sparsely(ConstView rows, std::span<const float> outcomes, Index first);

  std::span<const float> weights() const { return weights_; }
  /// Of the weights, after fit().
  const Matrix& covariance() const { return covariance_; }
  /// The log likelihood of the outcomes, averaged over the prior.
  double log_evidence() const { return log_evidence_; }

 private:
  double loss(ConstView rows, std::span<const float> outcomes,
              std::span<const float> weights) const;

  std::vector<NormalPrior> priors_;
  Context context_;
  Array<float> weights_;
  Matrix covariance_;
  double log_evidence_ = 0;
};

/// matrix x vector.
Array<float> matrix_times(ConstView matrix, const float* vector);

/// p (1 - p) of each, where p = sigmoid(margin).
Array<float> outcome_variances(Array<float> margins);

/// The sum of weights[i] x_i x_i' over the rows x_i.
Matrix weighted_gram(ConstView rows, std::span<const float> weights, const Context& context);

}  // namespace graphkeel

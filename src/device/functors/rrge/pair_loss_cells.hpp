// The losses of RRGE and its baselines, on a table of pairs.
#pragma once

#include "device/functors/item.hpp"
#include "device/functors/losses.hpp"

namespace graphkeel {

/// A cell for each pair. The losses add to `grads`, and their d_bias is the derivative by alpha.
struct PairCells {
  ConstView scores;
  const float* masses;  // what each pair counts for
  View grads;
  const float* alpha;
};

/// The gamma cross entropy of s - alpha, for links against non-links. Gamma 0 is SIPS's loss.
struct LinkedLoss {
  Gamma<VectorMath> loss;
  PairCells cells;
  const float* weights;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const Index at = i * cells.scores.cols + j;
    const float sign = weights[at] != 0 ? 1 : -1;
    const LossValue term = loss(sign * (cells.scores.data[at] - *cells.alpha));
    const float grad = cells.masses[at] * sign * term.grad;
    cells.grads.data[at] += grad;
    return {cells.masses[at] * term.value, 0, -grad};
  }
};

/// The beta cross entropy of the weights, as counts with mean e^(s - alpha).
struct CountLoss {
  BetaLoss loss;
  PairCells cells;
  const float* weights;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const Index at = i * cells.scores.cols + j;
    const LossValue term = loss(cells.scores.data[at] - *cells.alpha, weights[at]);
    const float grad = cells.masses[at] * term.grad;
    cells.grads.data[at] += grad;
    return {cells.masses[at] * term.value, 0, -grad};
  }
};

/// h = log cosh(w - w0) for each level of weight, and its derivative by w0.
struct LevelFactors {
  const float* positions;
  const float* centre;  // w0
  float* factors;
  float* d_factors;

  GK_HOST_DEVICE static float at(float away) {
    return fabsf(away) + log1pf(expf(-2 * fabsf(away))) - 0.693147181F;
  }

  GK_HOST_DEVICE ItemSums operator()(Index level) const {
    factors[level] = at(positions[level] - *centre);
    d_factors[level] = -tanhf(positions[level] - *centre);
    return {};
  }
};

/// One of the sums of RRGE's loss, with r = h(w) s - alpha. Its d_scale is the derivative by w0.
struct RatioLoss {
  Gamma<VectorMath> loss;
  PairCells cells;
  float sign;   // 1 for observed weights, -1 for those that are independent of the pair
  float share;  // of the whole loss
  const Id* levels;
  Id level_mask;  // all ones to read `levels`; 0 to give every pair the first of `factors`
  const float* factors;
  const float* d_factors;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const Index at = i * cells.scores.cols + j;
    const Id level = levels[at] & level_mask;
    const float score = cells.scores.data[at];
    const float mass = share * cells.masses[at];
    const LossValue term = loss(sign * (factors[level] * score - *cells.alpha));
    const float grad = mass * sign * term.grad;
    cells.grads.data[at] += grad * factors[level];
    return {mass * term.value, grad * score * d_factors[level], -grad};
  }
};

/// From the mean m of the pairs' gamma terms to the paper's loss, -log(1 - gamma m) / gamma, and
/// the factor by which that multiplies their gradient.
struct GammaLogarithm {
  float gamma;
  float* loss;
  float* factor;

  GK_HOST_DEVICE ItemSums operator()(Index /*only*/) const {
    const float lost = fminf(gamma * *loss, 0.999F);
    *factor = 1 / (1 - lost);
    if (gamma > 0) *loss = -log1pf(-lost) / gamma;
    return {};
  }
};

}  // namespace graphkeel

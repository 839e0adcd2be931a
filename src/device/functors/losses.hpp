// Each loss is written once, for host and device, and gives its value and its derivative.
#pragma once

#include "device/functors/elementary.hpp"

namespace graphkeel {

struct LossValue {
  float value;
  float grad;
};

GK_HOST_DEVICE inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }

/// softplus(-margin). The margin is the score of a true pair, or minus that of a false one.
template <class Math>
struct Logistic {
  GK_HOST_DEVICE LossValue operator()(float margin) const {
    const float small = Math::exp(-fabsf(margin));
    const bool wrong = margin < 0;
    return {Math::log1p(small) - (wrong ? margin : 0), -(wrong ? 1 : small) / (1 + small)};
  }
};
using LogisticLoss = Logistic<LibraryMath>;

/// The gamma cross entropy of one pair: (1 - sigmoid((g + 1) margin)^(g / (g + 1))) / g.
/// It is bounded by 1 / g, so a hopeless pair stops pulling, and is the logistic loss at g = 0.
template <class Math>
struct Gamma {
  float gamma;

  GK_HOST_DEVICE LossValue operator()(float margin) const {
    const LossValue logistic = Logistic<Math>()((gamma + 1) * margin);
    const float share = logistic.value / (gamma + 1);
    const float exponent = gamma * share;
    const float weight = Math::exp(-exponent);
    // 1 - weight cancels when the exponent is small; its series does not.
    const float value = exponent < 0.01F ? share * (1 - exponent / 2) : (1 - weight) / gamma;
    return {value, weight * logistic.grad};
  }
};
using GammaLoss = Gamma<LibraryMath>;

/// The beta cross entropy of a count w whose mean is e^eta:
/// e^((1 + b) eta) / (1 + b) - w (e^(b eta) - 1) / b. At b = 0 it is Poisson's, e^eta - w eta.
/// Where the first term would pass e^30, it goes on as a rising straight line.
struct BetaLoss {
  float beta;

  GK_HOST_DEVICE LossValue operator()(float eta, float count) const {
    const float top = 30 / (1 + beta);
    const bool beyond = eta > top;
    const float held = beyond ? top : eta;
    const float x = beta * held;
    const float power = VectorMath::exp(x);
    const float mean = VectorMath::exp(held);
    const float series = held * (1 + x * (0.5F + x * (1.0F / 6 + x * (1.0F / 24))));
    const float grown = fabsf(x) < 0.1F ? series : (power - 1) / beta;
    const float inside = power * (mean - count);
    const float grad = beyond ? fabsf(inside) : inside;
    return {power * mean / (1 + beta) - count * grown + grad * (eta - held), grad};
  }
};

/// error^2 / 2 up to |error| = 1, and linear beyond.
struct HuberLoss {
  GK_HOST_DEVICE LossValue operator()(float error) const {
    const float grad = error < -1 ? -1 : (error > 1 ? 1 : error);
    return {grad * (error - grad / 2), grad};
  }
};

}  // namespace graphkeel

// Each loss is written once, for host and device, and gives its value and its derivative.
#pragma once

#include <cmath>

#include "core/types.hpp"

namespace graphkeel {

struct LossValue {
  float value;
  float slope;
};

GK_HOST_DEVICE inline float sigmoid(float x) { return 1 / (1 + expf(-x)); }

/// softplus(-margin). The margin is the score of a true pair, or minus that of a false one.
struct LogisticLoss {
  GK_HOST_DEVICE LossValue operator()(float margin) const {
    const float small = expf(-fabsf(margin));
    const bool wrong = margin < 0;
    return {logf(1 + small) - (wrong ? margin : 0), -(wrong ? 1 : small) / (1 + small)};
  }
};

/// The gamma cross entropy of one pair: (1 - sigmoid((g + 1) margin)^(g / (g + 1))) / g.
/// It is bounded by 1 / g, so a hopeless pair stops pulling, and is the logistic loss at g = 0.
struct GammaLoss {
  float gamma;

  GK_HOST_DEVICE LossValue operator()(float margin) const {
    const LossValue logistic = LogisticLoss()((gamma + 1) * margin);
    const float share = logistic.value / (gamma + 1);
    const float exponent = gamma * share;
    const float weight = expf(-exponent);
    // 1 - weight cancels when the exponent is small; its series does not.
    const float value = exponent < 0.01F ? share * (1 - exponent / 2) : (1 - weight) / gamma;
    return {value, weight * logistic.slope};
  }
};

/// error^2 / 2 up to |error| = 1, and linear beyond.
struct HuberLoss {
  GK_HOST_DEVICE LossValue operator()(float error) const {
    const float slope = error < -1 ? -1 : (error > 1 ? 1 : error);
    return {slope * (error - slope / 2), slope};
  }
};

}  // namespace graphkeel

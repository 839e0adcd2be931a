// A variational layer: a diagonal Gaussian for each row, with a standard normal prior.
#pragma once

#include "core/random.hpp"
#include "device/functors/elementary.hpp"
#include "device/functors/item.hpp"

namespace graphkeel {

/// Item k fills four values with standard normal draws, by Box and Muller's method.
struct DrawNormals {
  CounterRng rng;
  Index count;
  float* out;

  GK_HOST_DEVICE ItemSums operator()(Index k) const {
    const auto words = rng(k);
    for (Index half = 0; half < 2; ++half) {
      const float radius = sqrtf(-2 * logf(1 - to_unit(words.v[2 * half])));
      const float angle = 6.28318531F * to_unit(words.v[2 * half + 1]);
      const Index at = 4 * k + 2 * half;
      if (at < count) out[at] = radius * cosf(angle);
      if (at + 1 < count) out[at + 1] = radius * sinf(angle);
    }
    return {};
  }
};

/// z = mean + sigma noise. The loss is `weight` times the divergence from the prior.
struct SampleGaussian {
  ConstView mean;
  ConstView log_sigma;
  ConstView noise;
  float weight;
  View z;

  GK_HOST_DEVICE float sigma(Index i, Index j) const {
    return VectorMath::exp(log_sigma(i, j) > 10 ? 10 : log_sigma(i, j));
  }

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float s = sigma(i, j);
    z(i, j) = mean(i, j) + s * noise(i, j);
    return {weight * ((mean(i, j) * mean(i, j) + s * s - 1) / 2 - log_sigma(i, j))};
  }
};

/// Turns the gradient by z into that by the mean, in place.
struct SampleGaussianBackward {
  SampleGaussian forward;
  View gradient;
  View d_log_sigma;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float s = forward.sigma(i, j);
    d_log_sigma(i, j) = gradient(i, j) * s * forward.noise(i, j) + forward.weight * (s * s - 1);
    gradient(i, j) += forward.weight * forward.mean(i, j);
    return {};
  }
};

}  // namespace graphkeel

// Two sources of exp and log1p for the losses.
#pragma once

#include <cmath>
#include <cstring>

#include "core/types.hpp"

namespace graphkeel {

/// The C library's, which are quickest one value at a time.
struct LibraryMath {
  GK_HOST_DEVICE static float exp(float x) { return expf(x); }
  GK_HOST_DEVICE static float log1p(float x) { return logf(1 + x); }
};

/// Polynomials without branches, which a compiler can vectorise. Both are good to about 2e-7.
struct VectorMath {
  /// x is clamped to [-40, 80], which keeps later products clear of denormal numbers.
  GK_HOST_DEVICE static float exp(float x) {
    x = x < -40 ? -40 : x;
    x = x > 80 ? 80 : x;
    constexpr float kRounder = 0x1.8p23F;  // adding it leaves the nearest integer in the low bits
    const float shifted = x * 1.44269504F + kRounder;
    const float k = shifted - kRounder;
    const float r = x - k * 0.693359375F + k * 2.12194440e-4F;  // x - k log 2
    const float high = 1.0F / 24 + r * (1.0F / 120 + r * (1.0F / 720));
    const float series = 1 + r * (1 + r * (0.5F + r * (1.0F / 6 + r * high)));
    std::uint32_t bits = 0;
    memcpy(&bits, &shifted, sizeof bits);
    bits = (bits + 127) << 23;
    float power = 0;  // 2^k
    memcpy(&power, &bits, sizeof bits);
    return series * power;
  }

  /// For x in [0, 1], as 2 atanh(x / (2 + x)).
  GK_HOST_DEVICE static float log1p(float x) {
    const float z = x / (2 + x);
    const float s = z * z;
    const float high = 2.0F / 9 + s * (2.0F / 11 + s * (2.0F / 13));
    return z * (2 + s * (2.0F / 3 + s * (2.0F / 5 + s * (2.0F / 7 + s * high))));
  }
};

}  // namespace graphkeel

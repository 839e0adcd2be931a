// Arithmetic and activations on every cell of a matrix.
#pragma once

#include "device/functors/elementary.hpp"
#include "device/functors/item.hpp"

namespace graphkeel {

struct AddBias {
  View z;
  const float* bias;  // a column each

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    z(i, j) += bias[j];
    return {};
  }
};

/// y = a x + b y
struct Axpby {
  float a;
  ConstView x;
  float b;
  View y;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    y(i, j) = a * x(i, j) + b * y(i, j);
    return {};
  }
};

/// By a factor that is on the device.
struct ScaleBy {
  const float* factor;
  View z;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    z(i, j) *= *factor;
    return {};
  }
};

/// Adds the squares to the loss.
struct SumSquares {
  ConstView z;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const { return {z(i, j) * z(i, j)}; }
};

/// out[i] = from[rows[i]]
struct GatherRows {
  ConstView from;
  const Id* rows;
  View out;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    out(i, j) = from(rows[i], j);
    return {};
  }
};

struct Relu {
  float leak;
  View z;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    z(i, j) *= z(i, j) > 0 ? 1 : leak;
    return {};
  }
};

struct ReluBackward {
  float leak;
  ConstView out;
  View gradient;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    gradient(i, j) *= out(i, j) > 0 ? 1 : leak;
    return {};
  }
};

/// An S-curve from `low` to 1: the sigmoid at 0, and tanh at -1.
struct Sigmoid {
  float low;
  View z;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    z(i, j) = low + (1 - low) / (1 + VectorMath::exp((low - 1) * z(i, j)));
    return {};
  }
};

struct SigmoidBackward {
  float low;
  ConstView out;
  View gradient;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    gradient(i, j) *= (out(i, j) - low) * (1 - out(i, j));
    return {};
  }
};

/// out = [cos u, sin u] / sqrt(u's columns), over the cells of u.
struct Waves {
  ConstView u;
  View out;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float scale = 1 / sqrtf(static_cast<float>(u.cols));
    out(i, j) = scale * cosf(u(i, j));
    out(i, j + u.cols) = scale * sinf(u(i, j));
    return {};
  }
};

struct WavesBackward {
  ConstView out;
  ConstView d_out;
  View d_u;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const Index k = j + d_u.cols;
    d_u(i, j) = d_out(i, k) * out(i, j) - d_out(i, j) * out(i, k);
    return {};
  }
};

}  // namespace graphkeel

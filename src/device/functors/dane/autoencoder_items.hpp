// The losses of DANE's two autoencoders.
#pragma once

#include "device/functors/decoder_items.hpp"

namespace graphkeel {

/// gradient = the derivative of weight (out - truth)^2.
struct SquaredError {
  float weight;
  ConstView out;
  ConstView truth;
  View gradient;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float error = out(i, j) - truth(i, j);
    gradient(i, j) = 2 * weight * error;
    return {weight * error * error};
  }
};

/// The column of each row's smallest value.
struct LeastInRow {
  ConstView values;
  Id* least;

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index i, const Warp& warp) const {
    Index best = 0;
    float lowest = INFINITY;
    for (Index j = warp.lane; j < values.cols; j += warp.width) {
      if (values(i, j) >= lowest) continue;
      best = j;
      lowest = values(i, j);
    }
    const bool has_it = -warp.max(-lowest) == lowest;
    const float first = -warp.max(has_it ? -static_cast<float>(best) : -INFINITY);
    if (warp.lane == 0) least[i] = static_cast<Id>(first);
    return {};
  }
};

/// Replaces the inner product of each two nodes of a batch by the derivative of the logistic loss
/// of "they are linked". A node is not paired with itself.
struct ProximityLoss {
  float weight;
  SparseView links;
  const Id* row_nodes;
  const Id* column_nodes;
  View products;

  GK_HOST_DEVICE ItemSums operator()(Index cell) const {
    const Id a = row_nodes[cell / products.cols];
    const Id b = column_nodes[cell % products.cols];
    const float sign = row_has(links, a, b) ? 1 : -1;
    const float mass = a == b ? 0 : weight;
    const LossValue term = LogisticLoss()(sign * products.data[cell]);
    products.data[cell] = mass * sign * term.grad;
    return {mass * term.value};
  }
};

/// A node's two codes should agree, and each should disagree with the other code of its negative.
/// The first half of the rows are the nodes, and the second their negatives.
struct AgreementLoss {
  float weight;
  ConstView p;
  ConstView q;
  View d_p;
  View d_q;

  GK_HOST_DEVICE float add(Index i, Index k, float sign) const {
    float dot = 0;
    for (Index j = 0; j < p.cols; ++j) dot += p(i, j) * q(k, j);
    const LossValue term = LogisticLoss()(sign * dot);
    for (Index j = 0; j < p.cols; ++j) {
      d_p(i, j) += weight * sign * term.grad * q(k, j);
      d_q(k, j) += weight * sign * term.grad * p(i, j);
    }
    return weight * term.value;
  }

  GK_HOST_DEVICE ItemSums operator()(Index i) const {
    const Index negative = i + p.rows / 2;
    const float own = add(i, i, 1);
    const float first = add(negative, i, -1);
    return {own + first + add(i, negative, -1)};
  }
};

}  // namespace graphkeel

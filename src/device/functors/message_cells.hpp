// The cells of a residual message-passing network: h += dropout(relu(batch norm(u))).
#pragma once

#include "core/random.hpp"
#include "device/functors/elementary.hpp"
#include "device/functors/item.hpp"

namespace graphkeel {

/// Inverted dropout, drawn anew from the cell's place in both passes.
struct CellDropout {
  HashRng rng;
  float rate;

  GK_HOST_DEVICE float operator()(Index cell) const {
    return to_unit(rng(cell)) < rate ? 0 : 1 / (1 - rate);
  }
};

struct DropCells {
  CellDropout dropout;
  View z;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    z(i, j) *= dropout(i * z.cols + j);
    return {};
  }
};

struct Squares {
  ConstView z;
  View out;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    out(i, j) = z(i, j) * z(i, j);
    return {};
  }
};

/// Over one row, with a cell for each column. Both matrices have two rows, which end as a mean and
/// 1 / a standard deviation.
struct ColumnMoments {
  float rows;
  float momentum;
  View batch;  // it starts as the sums of the values and of their squares
  View running;

  GK_HOST_DEVICE ItemSums operator()(Index /*row*/, Index j) const {
    const float mean = batch(0, j) / rows;
    const float variance = batch(1, j) / rows - mean * mean;
    batch(0, j) = mean;
    batch(1, j) = 1 / sqrtf((variance > 0 ? variance : 0) + 1e-5F);
    running(0, j) += momentum * (batch(0, j) - running(0, j));
    running(1, j) += momentum * (batch(1, j) - running(1, j));
    return {};
  }
};

/// out = in + dropout(relu(gain * v + shift)), for the standardised v, which replaces u.
struct AddNormalised {
  CellDropout dropout;
  ConstView moments;  // as ColumnMoments leaves them
  const float* gain;
  const float* shift;
  View u;
  ConstView in;
  View out;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float v = u(i, j) = (u(i, j) - moments(0, j)) * moments(1, j);
    const float y = gain[j] * v + shift[j];
    out(i, j) = in(i, j) + dropout(i * u.cols + j) * (y > 0 ? y : 0);
    return {};
  }
};

/// The column sums of its two results are the gradients by the shift and by the gain.
struct AddNormalisedBackward {
  CellDropout dropout;
  const float* gain;
  const float* shift;
  ConstView v;
  ConstView d_out;
  View d_y;
  View d_y_times_v;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float passed = dropout(i * v.cols + j) * d_out(i, j);
    const float own = d_y(i, j) = gain[j] * v(i, j) + shift[j] > 0 ? passed : 0;
    d_y_times_v(i, j) = own * v(i, j);
    return {};
  }
};

/// Turns the gradient by y into that by u, whose moments depend on every row.
struct StandardiseBackward {
  ConstView moments;
  const float* gain;
  const float* d_gain;
  const float* d_shift;
  ConstView v;
  View gradient;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float shared = (d_shift[j] + v(i, j) * d_gain[j]) / static_cast<float>(v.rows);
    gradient(i, j) = gain[j] * moments(1, j) * (gradient(i, j) - shared);
    return {};
  }
};

/// Hides the labels of a random share of the rows.
struct HideLabels {
  HashRng rng;
  float hidden_share;
  ConstView marked;
  View shown;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    shown(i, j) = to_unit(rng(i)) < hidden_share ? 0 : marked(i, j);
    return {};
  }
};

/// Replaces scores by the gradient of their loss on the hidden labels: the prediction less the
/// target. That holds for a softmax, which the scores must have been through, for sigmoids, and for
/// the squared error.
struct HiddenLabelGradient {
  float through_sigmoid;  // 1 or 0
  float weight;
  ConstView marked;  // the targets, and then a 1 if the row has any
  ConstView shown;
  View scores;

  GK_HOST_DEVICE ItemSums operator()(Index i, Index j) const {
    const float hidden = marked(i, scores.cols) - shown(i, scores.cols);
    const float prediction = through_sigmoid / (1 + VectorMath::exp(-scores(i, j))) +
                             (1 - through_sigmoid) * scores(i, j);
    scores(i, j) = weight * hidden * (prediction - marked(i, j));
    return {};
  }
};

}  // namespace graphkeel

// Label losses. Each replaces a node's row of logits by the loss's derivatives.
#pragma once

#include "device/functors/item.hpp"
#include "device/functors/losses.hpp"

namespace graphkeel {

/// Cross entropy against one label a row. The rows must have been through softmax.
struct OneLabelLoss {
  const Id* labels;
  const float* weights;  // a row each; 0 where there is no label
  View probabilities;

  GK_HOST_DEVICE ItemSums operator()(Index i) const {
    float* row = probabilities.row(i);
    const float weight = weights[i];
    const float loss = weight > 0 ? -weight * logf(row[labels[i]]) : 0;
    if (weight > 0) row[labels[i]] -= 1;
    for (Index j = 0; j < probabilities.cols; ++j) row[j] *= weight;
    return {loss};
  }
};

/// A logistic loss for each label of a row that has any.
struct ManyLabelLoss {
  SparseView labels;
  float weight;
  View logits;

  GK_HOST_DEVICE ItemSums operator()(Index i) const {
    float* row = logits.row(i);
    const bool labelled = labels.begin[i] < labels.end[i];
    float loss = 0;
    for (Index j = 0, next = labels.begin[i]; j < logits.cols; ++j) {
      const bool has = next < labels.end[i] && labels.columns[next] == j;
      next += has ? 1 : 0;
      const float sign = has ? 1 : -1;
      const LossValue term = labelled ? LogisticLoss()(sign * row[j]) : LossValue{0, 0};
      row[j] = weight * sign * term.grad;
      loss += weight * term.value;
    }
    return {loss};
  }
};

}  // namespace graphkeel

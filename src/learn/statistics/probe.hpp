// Logistic regression on embeddings, for many targets at once.
#pragma once

#include "core/context.hpp"
#include "core/csr.hpp"
#include "core/matrix.hpp"

namespace graphkeel {

/// logits = x transpose(weights) + bias
struct LinearHead {
  Matrix weights;  // targets x d
  Matrix bias;     // 1 x targets
};

struct ProbeTask {
  Csr truth;               // a row for each example, and a column for each target
  bool exclusive = false;  // one entry a row, and a softmax; else a yes or no for each column
  /// 1 for a column whose entries are numbers to predict, and whose empty cells are unknown.
  Array<float> numeric = {};
  float ridge = 1;  // the summed loss gains ridge / 2 |w|^2, on standardised inputs
  Index iterations = 60;
};

LinearHead fit_probe(ConstView examples, const ProbeTask& task, const Context& context);

Matrix logits_of(ConstView examples, ConstView weights, ConstView bias, const Context& context);

}  // namespace graphkeel

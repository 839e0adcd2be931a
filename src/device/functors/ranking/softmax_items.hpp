// The sampled softmax of the ranking vectors: a source's links must outscore shared negatives.
#pragma once

#include "device/functors/item.hpp"
#include "device/functors/losses.hpp"

namespace graphkeel {

/// An item is a source. A link's margin is sharpness * its cosine - the log sum over the source's
/// targets, as its negatives estimate that. Its loss is the gamma cross entropy of the margin,
/// which at gamma 0 is a softmax.
struct SampledSoftmaxLoss {
  Gamma<LibraryMath> loss;
  float sharpness;
  float log_weight;       // of each negative, which stands for many targets
  const Index* offsets;   // of each source's links among the cosines, and one more
  const float* weights;   // of each link
  const float* log_sums;  // of each source: logsumexp of sharpness * its negatives' cosines
  float* cosines;         // each becomes the derivative by it
  float* pushes;          // of each source: sharpness * the derivative by its log sum

  GK_HOST_DEVICE ItemSums operator()(Index source) const {
    float sum = 0;
    float push = 0;
    for (Index link = offsets[source]; link < offsets[source + 1]; ++link) {
      const LossValue term = loss(sharpness * cosines[link] - log_sums[source] - log_weight);
      sum += weights[link] * term.value;
      cosines[link] = weights[link] * term.grad * sharpness;
      push -= cosines[link];
    }
    pushes[source] = push;
    return {sum};
  }
};

}  // namespace graphkeel

// A mini-batch of links under the shifted inner product. Each link takes 2 + negatives rows in a
// row: its anchor, its other end, and the anchor's negatives. It gives 1 + negatives pairs.
#pragma once

#include "core/random.hpp"
#include "device/functors/item.hpp"

namespace graphkeel {

/// Negatives are ends of random links, so they come in proportion to degree.
struct DrawLinkBatch {
  CounterRng rng;
  Index first;  // of this rank's links in the batch
  Index negatives;
  bool bipartite;  // then each link's source is its first end
  Index link_count;
  const Pair* links;
  const float* link_weights;
  const Id* link_levels;
  Id* nodes;
  float* weights;    // a pair each
  Id* levels;        // a link each
  Id* other_levels;  // a link each: the level of a random link

  GK_HOST_DEVICE ItemSums operator()(Index k) const {
    const Index item = (first + k) * (1 + negatives);
    const auto words = rng(item);
    const Index link = to_below(words.v[0], link_count);
    const bool turned = (words.v[1] & 1) != 0;
    Id* own = nodes + k * (2 + negatives);
    own[0] = turned ? links[link].second : links[link].first;
    own[1] = turned ? links[link].first : links[link].second;
    weights[k * (1 + negatives)] = link_weights[link];
    levels[k] = link_levels[link];
    other_levels[k] = link_levels[to_below(words.v[2], link_count)];
    for (Index r = 1; r <= negatives; ++r) {
      const auto more = rng(item + r);
      const Pair other = links[to_below(more.v[0], link_count)];
      own[1 + r] = (bipartite ? turned : (more.v[1] & 1) != 0) ? other.first : other.second;
    }
    return {};
  }
};

/// d = <f_i, f_j> + h_i + h_j, where f is columns [first, last) and h is column `last`.
/// A row of `scores` holds the first pairs of a link.
struct ShiftedProducts {
  ConstView outputs;
  Index rows_per_link;
  Index first;
  Index last;
  View scores;

  GK_HOST_DEVICE ItemSums operator()(Index pair) const {
    const float* a = outputs.row(pair / scores.cols * rows_per_link);
    const float* b = a + (1 + pair % scores.cols) * outputs.cols;
    float sum = a[last] + b[last];
    for (Index j = first; j < last; ++j) sum += a[j] * b[j];
    scores.data[pair] = sum;
    return {};
  }
};

/// Over links x (last - first + 1) cells. It adds to d_outputs.
struct ShiftedProductsBackward {
  ShiftedProducts forward;
  ConstView grads;
  View d_outputs;

  GK_HOST_DEVICE ItemSums operator()(Index link, Index column) const {
    const Index anchor = link * forward.rows_per_link;
    const Index j = forward.first + column;
    const bool shift = j == forward.last;
    for (Index r = 0; r < grads.cols; ++r) {
      d_outputs(anchor, j) += grads(link, r) * (shift ? 1 : forward.outputs(anchor + 1 + r, j));
      d_outputs(anchor + 1 + r, j) += grads(link, r) * (shift ? 1 : forward.outputs(anchor, j));
    }
    return {};
  }
};

}  // namespace graphkeel

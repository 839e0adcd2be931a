// Shared negatives: a few random nodes, shared by all, that a hidden link must outrank. Their
// scaled vectors form a linear layer, so every node meets every shared negative in one dense
// product.
#pragma once

#include "core/random.hpp"
#include "device/functors/item.hpp"
#include "device/functors/keel/link_items.hpp"

namespace graphkeel {

/// Scores are multiplied by this before they are ranked, to stress the strongest shared negative.
constexpr float kRankSharpness = 2;

/// Each shared negative comes from its own slice of the nodes, so no two are the same.
/// In a bipartite graph the first half are sources and the rest targets.
struct DrawSharedNegatives {
  CounterRng rng;
  NodePools pools;
  PairScore score;
  ConstView unit;
  Id* shared_negatives;
  View weights;  // shared negatives x d
  float* biases;

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index k, const Warp& warp) const {
    const Index slices = pools.sources == 0 ? weights.rows : weights.rows / 2;
    const int end = static_cast<int>(k / slices);
    const Index first = k % slices * pools.size(end) / slices;
    const Index last = (k % slices + 1) * pools.size(end) / slices;
    const Id negative = pools.at(end, first + to_below(rng(k).v[0], last - first));
    const float factor = kRankSharpness * *score.scale;
    for (Index j = warp.lane; j < unit.cols; j += warp.width)
      weights(k, j) = factor * unit(negative, j);
    if (warp.lane != 0) return {};
    shared_negatives[k] = negative;
    biases[k] = kRankSharpness * score.popularity[negative];
    return {};
  }
};

/// A node is not its own shared negative, nor is any node of its side.
struct MaskSharedNegatives {
  const Id* shared_negatives;
  const std::uint8_t* side;  // null unless the graph is bipartite
  View logits;               // n x shared negatives

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index node, const Warp& warp) const {
    constexpr float kNever = -1e4F;
    float* row = logits.row(node);
    if (side == nullptr) {
      for (Index k = warp.lane; k < logits.cols; k += warp.width) {
        row[k] = shared_negatives[k] == static_cast<Id>(node) ? kNever : row[k];
      }
    } else {
      const Index half = logits.cols / 2;
      for (Index k = warp.lane; k < half; k += warp.width) row[side[node] * half + k] = kNever;
    }
    return {};
  }
};

/// From each end, a hidden link must outrank the shared negatives. It adds to the gradients of
/// HiddenLinkLoss.
struct RankLoss {
  HiddenLinkLoss links;
  const float* negative_top;  // a node each: logsumexp_r sharpness * (scale * cos(z_i, z_r) + h_r)
  float* d_top_first;
  float* d_top_second;

  GK_HOST_DEVICE ItemSums operator()(Index /*row*/, Index link) const {
    const MaskedPair pair(links.pairs[link]);
    // An end's own h and the bias are the same for the link and its shared negatives, so they
    // cancel.
    const float scale = *links.score.scale;
    const float affinity = scale * links.cosines[link];
    const float* h = links.score.popularity;
    const LossValue a =
        links.loss(kRankSharpness * (affinity + h[pair.second]) - negative_top[pair.first]);
    const LossValue b =
        links.loss(kRankSharpness * (affinity + h[pair.first]) - negative_top[pair.second]);

    const float each = (pair.live ? links.weight : 0) * links.strength[link] / 2;
    const float d_affinity = each * kRankSharpness * (a.grad + b.grad);
    links.grads.cosine[link] += d_affinity * scale;
    links.grads.first[link] += each * kRankSharpness * b.grad;
    links.grads.second[link] += each * kRankSharpness * a.grad;
    d_top_first[link] = -each * a.grad;
    d_top_second[link] = -each * b.grad;
    return {each * (a.value + b.value), d_affinity * links.cosines[link], 0};
  }
};

/// Over one row, with a cell for each link that leaves a batch. The cosines become the loss's
/// derivatives by them.
struct CutLoss {
  Gamma<VectorMath> loss;
  float weight;
  const float* scale;
  const float* strength;
  float* of_links;
  float* of_negatives;

  GK_HOST_DEVICE ItemSums operator()(Index /*row*/, Index link) const {
    const float lead = of_links[link] - of_negatives[link];
    const LossValue term = loss(*scale * lead);
    const float own = weight * strength[link];
    of_links[link] = own * term.grad * *scale;
    of_negatives[link] = -own * term.grad * *scale;
    return {own * term.value, own * term.grad * lead};
  }
};

/// The backward pass of DrawSharedNegatives.
struct SharedNegativesBackward {
  const Id* shared_negatives;
  const float* scale;
  ConstView unit;
  ConstView d_weights;
  const float* d_biases;
  View d_unit;
  float* d_popularity;

  template <class Warp>
  GK_HOST_DEVICE ItemSums operator()(Index k, const Warp& warp) const {
    const Id negative = shared_negatives[k];
    float d_scale = 0;
    for (Index j = warp.lane; j < unit.cols; j += warp.width) {
      d_scale += d_weights(k, j) * unit(negative, j);
      d_unit(negative, j) += kRankSharpness * *scale * d_weights(k, j);
    }
    if (warp.lane == 0) d_popularity[negative] += kRankSharpness * d_biases[k];
    return {0, kRankSharpness * d_scale, 0};
  }
};

}  // namespace graphkeel

// Rivals: a few random nodes, shared by all, that a hidden link must outrank. Their scaled vectors
// form a linear layer, so every node meets every rival in one dense product.
#pragma once

#include "core/random.hpp"
#include "math/item.hpp"
#include "math/link_items.hpp"

namespace graphkeel {

/// Scores are multiplied by this before they are ranked, to stress the strongest rival.
constexpr float kRankSharpness = 2;

/// Each rival comes from its own slice of the nodes, so no two are the same.
/// In a bipartite graph the first half are sources and the rest targets.
struct DrawRivals {
  Draws draws;
  NodePools pools;
  PairScore score;
  ConstView unit;
  Id* rivals;
  View weights;  // rivals x d
  float* biases;

  GK_HOST_DEVICE ItemSums operator()(Index k) const {
    const Index slices = pools.sources == 0 ? weights.rows : weights.rows / 2;
    const int end = static_cast<int>(k / slices);
    const Index first = k % slices * pools.size(end) / slices;
    const Index last = (k % slices + 1) * pools.size(end) / slices;
    const Id rival = rivals[k] = pools.at(end, first + to_below(draws(k).v[0], last - first));
    const float factor = kRankSharpness * *score.scale;
    for (Index j = 0; j < unit.cols; ++j) weights(k, j) = factor * unit(rival, j);
    biases[k] = kRankSharpness * score.popularity[rival];
    return {};
  }
};

/// A node is not its own rival, nor is any node of its side.
struct MaskRivals {
  const Id* rivals;
  const std::uint8_t* side;  // null unless the graph is bipartite
  View logits;               // n x rivals

  GK_HOST_DEVICE ItemSums operator()(Index node) const {
    constexpr float kNever = -1e4F;
    float* row = logits.row(node);
    if (side == nullptr) {
      for (Index k = 0; k < logits.cols; ++k) {
        row[k] = rivals[k] == static_cast<Id>(node) ? kNever : row[k];
      }
    } else {
      const Index half = logits.cols / 2;
      for (Index k = 0; k < half; ++k) row[side[node] * half + k] = kNever;
    }
    return {};
  }
};

/// From each end, a hidden link must outrank the rivals. It adds to the slopes of HiddenLinkLoss.
struct RankLoss {
  HiddenLinkLoss links;
  const float* rival_top;  // a node each: logsumexp_r sharpness * (scale * cos(z_i, z_r) + h_r)
  float* d_top_first;
  float* d_top_second;

  GK_HOST_DEVICE ItemSums operator()(Index link) const {
    const Pair pair = links.pairs[link];
    if (pair.first == kNone) return {};
    // An end's own h and the bias are the same for the link and its rivals, so they cancel.
    const float scale = *links.score.scale;
    const float affinity = scale * links.cosines[link];
    const float* h = links.score.popularity;
    const LossValue a =
        links.loss(kRankSharpness * (affinity + h[pair.second]) - rival_top[pair.first]);
    const LossValue b =
        links.loss(kRankSharpness * (affinity + h[pair.first]) - rival_top[pair.second]);

    const float each = links.weight * links.strength[link] / 2;
    const float d_affinity = each * kRankSharpness * (a.slope + b.slope);
    links.slopes.cosine[link] += d_affinity * scale;
    links.slopes.first[link] += each * kRankSharpness * b.slope;
    links.slopes.second[link] += each * kRankSharpness * a.slope;
    d_top_first[link] = -each * a.slope;
    d_top_second[link] = -each * b.slope;
    return {each * (a.value + b.value), d_affinity * links.cosines[link], 0};
  }
};

struct ScaleRows {
  const float* factors;
  View matrix;

  GK_HOST_DEVICE ItemSums operator()(Index i) const {
    const float factor = factors[i];
    for (Index j = 0; j < matrix.cols; ++j) matrix(i, j) *= factor;
    return {};
  }
};

/// The backward pass of DrawRivals.
struct RivalsBackward {
  const Id* rivals;
  const float* scale;
  ConstView unit;
  ConstView d_weights;
  const float* d_biases;
  View d_unit;
  float* d_popularity;

  GK_HOST_DEVICE ItemSums operator()(Index k) const {
    const Id rival = rivals[k];
    float d_scale = 0;
    for (Index j = 0; j < unit.cols; ++j) {
      d_scale += d_weights(k, j) * unit(rival, j);
      d_unit(rival, j) += kRankSharpness * *scale * d_weights(k, j);
    }
    d_popularity[rival] += kRankSharpness * d_biases[k];
    return {0, kRankSharpness * d_scale, 0};
  }
};

}  // namespace graphkeel

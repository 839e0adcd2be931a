// Telling hidden links from random pairs, where a pair scores
// s = scale * cos(z_i, z_j) + h_i + h_j + bias.
// These run over one row with a cell for each pair, and have no branch, so they are vectorised.
#pragma once

#include "core/random.hpp"
#include "device/functors/item.hpp"
#include "device/functors/losses.hpp"

namespace graphkeel {

/// A pair that is skipped is still computed, as if its first end were node 0, and then counts 0.
struct MaskedPair {
  GK_HOST_DEVICE explicit MaskedPair(const Pair& pair)
      : first(pair.first > 0 ? pair.first : 0), second(pair.second), live(pair.first != kNone) {}

  Id first;
  Id second;
  bool live;
};

struct PairScore {
  const float* scale;
  const float* bias;
  const float* popularity;  // h, a node each

  GK_HOST_DEVICE float operator()(const MaskedPair& pair, float cosine) const {
    return *scale * cosine + popularity[pair.first] + popularity[pair.second] + *bias;
  }
};

/// The loss's derivatives for each pair: by its cosine, and by h of each end.
struct PairGrads {
  float* cosine;
  float* first;
  float* second;
};

/// For each link: either it is hidden and becomes a target, or it carries messages.
struct HideLinks {
  HashRng rng;
  float rate;
  HashRng node_rng;
  float node_rate;  // these nodes lose all their links, as a new node has none
  const Pair* links;
  const float* strength;
  const float* trust;
  Pair* targets;           // kNone for a visible link
  float* message_weights;  // 0 for a hidden link

  GK_HOST_DEVICE ItemSums operator()(Index /*row*/, Index link) const {
    const Id first = links[link].first;
    const Id second = links[link].second;
    const bool hidden =
        (int{to_unit(rng(link)) < rate} | int{to_unit(node_rng(first)) < node_rate} |
         int{to_unit(node_rng(second)) < node_rate}) != 0;
    const float weight = strength[link] * trust[link];
    targets[link].first = hidden ? first : kNone;
    targets[link].second = second;
    message_weights[link] = hidden ? 0 : weight;
    return {};
  }
};

/// The first ends go through their pool at even steps, which keeps a node's vector in the cache.
struct DrawPairs {
  HashRng rng;
  NodePools pools;
  Index count;
  Pair* pairs;

  GK_HOST_DEVICE ItemSums operator()(Index i) const {
    const double step = static_cast<double>(pools.size(0)) / static_cast<double>(count);
    const double place = (static_cast<double>(i) + 0.999 * to_unit(rng(2 * i))) * step;
    pairs[i] = {pools.at(0, static_cast<Index>(place)),
                pools.at(1, to_below(rng(2 * i + 1), pools.size(1)))};
    return {};
  }
};

struct RandomPairLoss {
  Gamma<VectorMath> loss;
  float weight;
  PairScore score;
  const Pair* pairs;
  const float* cosines;
  PairGrads grads;

  GK_HOST_DEVICE ItemSums operator()(Index /*row*/, Index i) const {
    const LossValue term = loss(-score(MaskedPair(pairs[i]), cosines[i]));
    const float grad = -weight * term.grad;
    grads.cosine[i] = grad * *score.scale;
    grads.first[i] = grads.second[i] = grad;
    return {weight * term.value, grad * cosines[i], grad};
  }
};

struct HiddenLinkLoss {
  Gamma<VectorMath> loss;
  float weight;
  PairScore score;
  const Pair* pairs;
  const float* cosines;
  const float* strength;
  PairGrads grads;

  GK_HOST_DEVICE ItemSums operator()(Index /*row*/, Index link) const {
    const MaskedPair pair(pairs[link]);
    const LossValue term = loss(score(pair, cosines[link]));
    const float own = (pair.live ? weight : 0) * strength[link];
    const float grad = own * term.grad;
    grads.cosine[link] = grad * *score.scale;
    grads.first[link] = grads.second[link] = grad;
    return {own * term.value, grad * cosines[link], grad};
  }
};

/// A link's trust is the sigmoid of its running score, taken only while it is hidden.
struct UpdateTrust {
  PairScore score;
  const float* popularity_sum;
  float nodes;
  float apply;  // 1 or 0
  const Pair* pairs;
  const float* cosines;
  float* score_sum;  // with score_mass, an exponential mean without the bias of its start
  float* score_mass;
  const float* is_fixed;  // by a review: 1 or 0
  float* trust;

  GK_HOST_DEVICE ItemSums operator()(Index /*row*/, Index link) const {
    const MaskedPair pair(pairs[link]);
    // Popularity above the mean counts half: in full, it hides false links between hubs; not at
    // all, and true links to hubs look false.
    const float mean = *popularity_sum / nodes;
    const float a = score.popularity[pair.first] - mean;
    const float b = score.popularity[pair.second] - mean;
    const float now = score(pair, cosines[link]) - (a + fabsf(a) + b + fabsf(b)) / 4;
    const float share = pair.live ? 0.1F : 0;
    const float sum = score_sum[link] = (1 - share) * score_sum[link] + share * now;
    const float mass = score_mass[link] = (1 - share) * score_mass[link] + share;
    const float learned = 1e-3F + 0.999F / (1 + VectorMath::exp(-sum / (mass + 1e-9F)));
    const float taken = (pair.live ? apply : 0) * (1 - is_fixed[link]);
    trust[link] = taken * learned + (1 - taken) * trust[link];
    return {};
  }
};

}  // namespace graphkeel

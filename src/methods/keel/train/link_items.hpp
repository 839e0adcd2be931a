// Telling hidden links from random pairs, where a pair scores
// s = scale * cos(z_i, z_j) + h_i + h_j + bias.
#pragma once

#include "core/random.hpp"
#include "math/item.hpp"
#include "math/losses.hpp"

namespace graphkeel {

struct PairScore {
  const float* scale;
  const float* bias;
  const float* popularity;  // h, a node each

  GK_HOST_DEVICE float operator()(Pair pair, float cosine) const {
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
  CounterRng rng;
  float rate;
  CounterRng node_rng;
  float node_rate;  // these nodes lose all their links, as a new node has none
  const Pair* links;
  const float* strength;
  const float* trust;
  Pair* targets;           // kNone for a visible link
  float* message_weights;  // 0 for a hidden link

  GK_HOST_DEVICE ItemSums operator()(Index link) const {
    const float first = to_unit(node_rng(links[link].first).v[0]);
    const float second = to_unit(node_rng(links[link].second).v[0]);
    const bool hidden =
        (to_unit(rng(link).v[0]) < rate) | (first < node_rate) | (second < node_rate);
    targets[link] = {hidden ? links[link].first : kNone, links[link].second};
    message_weights[link] = static_cast<float>(!hidden) * strength[link] * trust[link];
    return {};
  }
};

struct DrawPairs {
  CounterRng rng;
  NodePools pools;
  Pair* pairs;

  GK_HOST_DEVICE ItemSums operator()(Index i) const {
    const auto words = rng(i);
    pairs[i] = {pools.at(0, to_below(words.v[0], pools.size(0))),
                pools.at(1, to_below(words.v[1], pools.size(1)))};
    return {};
  }
};

struct RandomPairLoss {
  GammaLoss loss;
  float weight;
  PairScore score;
  const Pair* pairs;
  const float* cosines;
  PairGrads grads;

  GK_HOST_DEVICE ItemSums operator()(Index i) const {
    const LossValue term = loss(-score(pairs[i], cosines[i]));
    const float grad = -weight * term.grad;
    grads.cosine[i] = grad * *score.scale;
    grads.first[i] = grads.second[i] = grad;
    return {weight * term.value, grad * cosines[i], grad};
  }
};

struct HiddenLinkLoss {
  GammaLoss loss;
  float weight;
  PairScore score;
  const Pair* pairs;
  const float* cosines;
  const float* strength;
  PairGrads grads;

  GK_HOST_DEVICE ItemSums operator()(Index link) const {
    if (pairs[link].first == kNone) return {};
    const LossValue term = loss(score(pairs[link], cosines[link]));
    const float own = weight * strength[link];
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
  Index nodes;
  bool apply;
  const Pair* pairs;
  const float* cosines;
  float* score_sum;  // with score_mass, an exponential mean without the bias of its start
  float* score_mass;
  const std::uint8_t* is_fixed;  // by a review
  float* trust;

  GK_HOST_DEVICE ItemSums operator()(Index link) const {
    const Pair pair = pairs[link];
    if (pair.first == kNone) return {};
    // Popularity above the mean counts half: in full, it hides false links between hubs; not at
    // all, and true links to hubs look false.
    const float mean = *popularity_sum / static_cast<float>(nodes);
    const float a = score.popularity[pair.first] - mean;
    const float b = score.popularity[pair.second] - mean;
    const float now = score(pair, cosines[link]) - (a + fabsf(a) + b + fabsf(b)) / 4;
    score_sum[link] = 0.9F * score_sum[link] + 0.1F * now;
    score_mass[link] = 0.9F * score_mass[link] + 0.1F;
    if (apply && is_fixed[link] == 0)
      trust[link] = 1e-3F + 0.999F * sigmoid(score_sum[link] / score_mass[link]);
    return {};
  }
};

}  // namespace graphkeel

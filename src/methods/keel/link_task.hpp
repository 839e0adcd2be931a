#pragma once

#include "math/link_items.hpp"
#include "methods/keel/encoder.hpp"

namespace graphkeel {

/// Hides links, tells them from random pairs, ranks them above rivals, and keeps their trust.
class LinkTask {
 public:
  LinkTask(Backend& backend, Parameters& parameters, const Recipe& recipe, const GraphData& graph,
           const std::vector<float>& strengths);

  /// Hides a share of the links, and returns the weights for Encoder::forward.
  const float* hide(float rate, const Draws& draws);
  /// With no `rank_loss` to add to, links are not ranked.
  void add_loss(const Encoded& encoded, const Draws& draws, float weight, float* loss,
                float* rank_loss);
  /// After add_loss. Until `apply`, scores are gathered but every trust stays 1.
  void update_trust(const Encoded& encoded, bool apply);

  /// "trust", "score_sum" and "score_mass", a value for each link.
  Tensors state() const;
  void restore(const Tensors& state);

 private:
  PairScore score(const Encoded& encoded) const;
  void meet_rivals(const Encoded& encoded, const Draws& draws);
  void rivals_backward(const Encoded& encoded);

  Backend& backend_;
  Parameters& parameters_;
  const Recipe& recipe_;
  Index link_count_;
  Index random_count_;
  float mean_strength_;

  Buffer<Id> pool_;
  NodePools pools_;
  Buffer<std::uint8_t> side_;

  Buffer<Pair> links_;
  Buffer<float> strength_;
  Buffer<float> carry_;
  Buffer<float> trust_;
  Buffer<float> score_sum_;
  Buffer<float> score_mass_;
  Buffer<float> popularity_sum_;

  // The links, then the random pairs.
  Buffer<Pair> pairs_;
  Buffer<float> cosines_;
  DeviceMatrix slopes_;  // rows: by the cosine, h first, h second, top first, top second

  Buffer<Id> rivals_;
  DeviceMatrix rival_weights_;
  DeviceMatrix d_rival_weights_;
  Buffer<float> rival_biases_;
  Buffer<float> d_rival_biases_;
  View rival_shares_;  // n x rivals, in the encoder's scratch
  Buffer<float> rival_top_;
  Buffer<float> d_rival_top_;
  Buffer<float> d_rival_scale_;
};

}  // namespace graphkeel

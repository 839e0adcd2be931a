#pragma once

#include "device/functors/keel/link_items.hpp"
#include "embed/keel/train/task.hpp"

namespace graphkeel {

/// What is learned about each link.
struct LinkState {
  static LinkState untrained(Index links);
  static LinkState from(const Tensors& saved, Index links);
  Tensors tensors() const;

  Array<float> trust;
  Array<float> score_sum;  ///< its running score is score_sum / score_mass
  Array<float> score_mass;
};

/// Hides links, tells them from random pairs, ranks them above shared negatives, and keeps their
/// trust.
class LinkTask final : public Task {
 public:
  LinkTask(Backend& backend, Parameters& parameters, const KeelConfig& config,
           const LocalGraph& graph);

  /// Hides a share of the links, and returns the weights for Encoder::forward.
  const float* hide(float rate, const CounterRng& rng);
  std::string name() const override { return "links"; }
  /// It replaces the gradient in `encoded`, so it goes first.
  void add_loss(const Encoded& encoded, const TaskStep& step, TaskTotals* totals) override;
  Scores losses(const TaskStep& step, const TaskTotals& totals) const override;

  /// After add_loss. Until `apply`, scores are gathered but every trust stays 1.
  void update_trust(const Encoded& encoded, bool apply);
  /// Keeps the trust in each link at the given value, unless that is NaN. Unlike learned trust, it
  /// also weighs the link in the loss, as it cannot feed on itself.
  void fix_trust(std::span<const float> given);

  LinkState state() const;
  void restore(const LinkState& state);

 private:
  PairScore score(const Encoded& encoded) const;
  void score_shared_negatives(const Encoded& encoded, const CounterRng& rng);
  void shared_negatives_backward(const Encoded& encoded);

  Backend& backend_;
  Parameters& parameters_;
  const KeelConfig& config_;
  Index link_count_;
  float hidden_count_;  // on average
  Index random_count_;
  float mean_strength_;

  Buffer<Id> pool_;
  NodePools pools_;
  Buffer<std::uint8_t> side_;

  Buffer<Pair> links_;
  Buffer<float> strength_;
  Buffer<float> loss_weights_;
  Buffer<float> message_weights_;
  Buffer<float> trust_;
  Buffer<float> is_fixed_;
  Buffer<float> score_sum_;
  Buffer<float> score_mass_;
  Buffer<float> popularity_sum_;

  // The links, then the random pairs.
  Buffer<Pair> pairs_;
  Buffer<float> cosines_;
  Buffer<float> d_cosines_;
  Buffer<float> d_first_;  // by h of each end
  Buffer<float> d_second_;
  Buffer<float> d_top_first_;  // by negative_top_ of each end of a link
  Buffer<float> d_top_second_;

  Buffer<Id> negatives_;
  DeviceMatrix negative_weights_;
  DeviceMatrix d_negative_weights_;
  Buffer<float> negative_biases_;
  Buffer<float> d_negative_biases_;
  View negative_shares_;  // n x shared negatives, in the encoder's scratch
  Buffer<float> negative_top_;
  Buffer<float> d_negative_top_;
};

}  // namespace graphkeel

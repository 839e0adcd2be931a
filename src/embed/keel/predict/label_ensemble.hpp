#pragma once

#include <array>

#include "embed/keel/predict/keel_model.hpp"
#include "graph/hiding.hpp"

namespace graphkeel {

/// Three opinions on every node's label, as logits: the embedding's, that of the node's own
/// attributes, and its neighbours' labels, known or guessed. The answer is a weighted sum of them,
/// with weights fitted on held-back labels, which also calibrates it.
class LabelEnsemble {
 public:
  /// A weight for each component, then an intercept, which only multi-label data feels.
  static constexpr Index kMixSize = 4;

  LabelEnsemble(const GraphData& graph, const KeelModel& model, const Context& context);

  /// (nodes x labels) x kMixSize: the logits of each component, with a row for each node and label.
  Matrix components(std::span<const Id> nodes) const;
  Array<float> fit_mix(const HeldLabels& held) const;
  /// The mean probability of the best label, over the unlabelled nodes of the labelled types. 0 if
  /// they are too few.
  float confidence(std::span<const float> mix) const;
  /// `mix`, scaled down until its confidence is no more than `most`.
  Array<float> temperature_scaled(std::span<const float> mix, float most) const;
  Matrix probabilities(std::span<const float> mix, const Context& context) const;
  /// As FittedPredictor::label_credits() has them. `model` is the one that it was made from.
  Csr credits(std::span<const Pair> answers, const KeelModel& model,
              std::span<const float> mix) const;

 private:
  std::array<float, kMixSize> component_logits(Index node, Index label) const;
  float logit(Index node, Index label, std::span<const float> mix) const;

  const GraphData& graph_;
  Matrix embedding_;
  Matrix own_;
  Matrix neighbours_;
};

/// For when no label can be held back, and the prior otherwise.
Array<float> default_label_mix();

/// The mix that fits the labels of `nodes` best, at these places among them. `components` are
/// theirs.
Array<float> fit_label_mix(ConstView components, const Labels& labels, std::span<const Id> nodes,
                           std::span<const Id> places);

/// nodes x labels, from their `components`.
Matrix mixed_probabilities(ConstView components, const Labels& labels, std::span<const float> mix,
                           const Context& context);

/// As FittedPredictor::cold_label_probabilities().
Matrix cold_probabilities(const GraphData& graph, KeelModel model, std::span<const Id> nodes,
                          std::span<const float> mix, const Context& context);

}  // namespace graphkeel

#pragma once

#include <array>

#include "core/lazy.hpp"
#include "embed/keel/predict/keel_model.hpp"
#include "graph/hiding.hpp"

namespace graphkeel {

/// Scores attributes by a linear mix of signals. Numeric attributes get the head's prediction, in
/// their own units. The graph and the model must outlive it.
class AttributeScorer {
 public:
  /// The order is saved in model files.
  enum Signal : std::uint8_t {
    kHead,
    kShare,       // the root of the share of the node's neighbours that have the attribute
    kEntryCount,  // log(1 + the node's entries). It betrays a hidden one, so only old models use it
    kIntercept,
    kMixSize
  };
  using Signals = std::array<float, kMixSize>;

  AttributeScorer(const GraphData& graph, const KeelModel& model) : graph_(graph), model_(model) {}

  /// `held` must be hidden from the graph and the model.
  Array<float> fit_mix(const LabelledPairs& held, const Context& context) const;

  Array<float> scores(std::span<const Pair> cells, std::span<const float> mix,
                      const Context& context) const;
  void score_rows(std::span<const Id> nodes, std::span<const float> mix, View scores,
                  const Context& context) const;

 private:
  /// Each row's weights, with 1 for the node itself, sum to 1.
  const Csr& neighbours() const;
  Signals signals(Pair cell, float product, float share) const;
  Array<Signals> signals_of(std::span<const Pair> cells, bool with_shares,
                            const Context& context) const;
  float mixed(Id attribute, const Signals& signals, std::span<const float> mix) const;

  const GraphData& graph_;
  const KeelModel& model_;
  std::unique_ptr<Lazy<Csr>> neighbours_ = std::make_unique<Lazy<Csr>>();  // so that it can move
};

/// The head alone.
Array<float> default_attribute_mix();

}  // namespace graphkeel

// What a fit with --from takes over from the earlier model, beside the method's parameters.
#pragma once

#include "model/fit_scores.hpp"

namespace graphkeel {

/// The prefix of its tensors among a fit's snapshots, which a checkpoint holds.
constexpr const char* kEarlierFit = "earlier_fit/";

/// Whether scores and calibrations of the one mean the same on the other.
bool are_alike(const GraphData& a, const GraphData& b);

struct EarlierFit {
  /// Empty, as for a fit from the beginning.
  EarlierFit() = default;
  /// For a fit on `graph`. Its events go on from the model's only if the two are `alike`.
  EarlierFit(const ModelData& model, const GraphData& graph, bool alike);
  explicit EarlierFit(const Tensors& saved);
  Tensors tensors() const;

  bool has_events() const { return new_share >= 0; }

  /// `graph`, with the span of the earlier probabilities as its horizon unless it has its own.
  GraphPtr with_horizon(const GraphPtr& graph) const;

  std::map<ScoredTask, double> scores;  ///< as they were printed
  // Of a model with events.
  double new_share = -1;  ///< of the events, which came after its last
  double horizon = 0;     ///< the span of its probabilities
  Tensors reranker;       ///< without its ranking vectors
};

}  // namespace graphkeel

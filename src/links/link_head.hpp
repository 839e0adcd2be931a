#pragma once

#include "learn/statistics/calibration.hpp"
#include "links/relations/triple_predictor.hpp"

namespace graphkeel {

struct ScoredTriple {
  Triple triple;
  float score;  ///< kExcluded if its ends cannot be linked
};

/// What answers about a model's links. A plain link is a triple of relation 0.
class LinkHead : public TriplePredictor {
 public:
  /// From a score to the chance of a true link against a random pair.
  virtual const Calibration& calibration() const = 0;

  /// The chance that each link is true, if `missing_share` of all links are missing. Of an event,
  /// it is the chance of one within span(). The scores are those at the usual popularity.
  virtual Array<double> probabilities(std::span<const ScoredTriple> links, double missing_share,
                                      const Context& context) const = 0;
  /// Whether those were fitted on held-back links.
  virtual bool has_measured_probabilities() const = 0;
  /// In the graph's units of time; 0 without events.
  virtual double span() const = 0;

  /// For each query, the log odds that it has a missing answer, up to a constant and without a
  /// search. Empty if it cannot tell.
  virtual Array<float> promise(std::span<const LinkQuery> /*queries*/, const Context&) const {
    return {};
  }
};

}  // namespace graphkeel

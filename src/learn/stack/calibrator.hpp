// From a score to the rate of true cases among those that have it.
#pragma once

#include "core/tensors.hpp"

namespace graphkeel {

/// The scores of a sample. A weight is 1 / the chance that its case was sampled.
struct WeightedScores {
  void add(float score, double weight) {
    scores.push_back(score);
    weights.push_back(weight);
  }

  Array<float> scores;
  Array<double> weights;
};

struct CalibratorConfig {
  /// True gives hits / the other candidates, for hits that will be known, and so no candidates, by
  /// the time of a query. False gives hits / all candidates.
  bool odds = false;
  Index top_samples = 16;  ///< in the best bin; each later bin ends at twice the rank
  double smoothness = 30;  ///< penalty on the second differences of the bins' log rates
};

/// A monotone map from a score to a rate.
///
/// Hits and candidates are counted in bins of the score's rank, and their ratio is smoothed. Platt
/// scaling would not do: it is fitted where random pairs lie, far below the best ones.
class Calibrator {
 public:
  Calibrator() = default;
  /// Empty if `saved` has no "indices".
  explicit Calibrator(const Tensors& saved);
  Tensors tensors() const;

  /// @param hits        held-out true cases, scored by a model that never saw them
  /// @param candidates  all that could be asked about, the hits among them, with most of the
  ///                    sample among the best
  /// @return            empty if either is
  static Calibrator fit(const WeightedScores& hits, const WeightedScores& candidates,
                        const CalibratorConfig& config = {});

  /// With every rate multiplied by `rates`, and every rank by `ranks`.
  Calibrator scaled(double rates, double ranks = 1) const;

  /// The same rates at the same ranks, for a model whose scores have moved since. The weights of
  /// `candidates` are in the units of the ranks.
  Calibrator moved_to(const WeightedScores& candidates) const;

  bool empty() const { return scores_.empty(); }

  /// Log-linear between the middles of the bins, and flat beyond them.
  double rate(float score) const;

 private:
  // A value for the middle of each bin, the best first.
  Array<float> ranks_;  // the candidates above it that are no hits
  Array<float> scores_;
  Array<float> log_rates_;
};

}  // namespace graphkeel

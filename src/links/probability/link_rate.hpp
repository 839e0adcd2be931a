// From a link score to the chance that the pair is linked.
#pragma once

#include <span>
#include <vector>

#include "graph/hiding.hpp"
#include "links/probability/negative_sample.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kLinkRate = "link_rate/";

struct LinkRateConfig {
  double l2 = 10;               ///< pulls the index towards its priors
  Index max_positives = 8000;   ///< of a window
  Index max_negatives = 30000;  ///< of the survey, for that regression
  Index top_samples = 16;       ///< in the best bin; each later bin ends at twice the rank
  double smoothness = 30;       ///< penalty on the second differences of the bins' log rates
  NegativeSampleConfig survey = {};
};

/// The density of missing links among the unlinked pairs that look like a given one.
///
/// A logistic regression turns a pair's context into one index. Held-back links and unlinked pairs
/// are then counted in bins of its rank, and their ratio is smoothed. Platt scaling would not do:
/// it is fitted where random pairs lie, far below the best ones.
class LinkRate {
 public:
  LinkRate() = default;
  /// Empty if `saved` is.
  explicit LinkRate(const Tensors& saved);
  Tensors tensors() const;

  /// `hidden` is a random sample of the links or the last window of events, which the model has not
  /// seen and its graph hides. `known` are scores that are at hand.
  static LinkRate fit(PairContext& model, const LinkSplit& hidden,
                      std::span<const ScoredPair> known, const LinkRateConfig& config = {});

  /// The same rates at the same ranks, for a model whose scores have moved since.
  LinkRate moved_to(PairContext& model, const NegativeSampleConfig& config = {}) const;

  bool empty() const { return indices_.empty(); }

  /// Of the window of events that it was fitted on, in the graph's units of time; else 0.
  double span() const { return span_; }

  /// The missing links for each pair, if as many were missing as are known. Of events, the chance
  /// of one within span().
  std::vector<double> of(PairContext& model, std::span<const ScoredPair> pairs) const;

 private:
  std::vector<float> indices_of(ConstView features) const;

  double span_ = 0;
  float threshold_ = 0;         // the median score of the held-back links
  std::vector<float> weights_;  // of PairContext's columns

  // A value for the middle of each bin, the best first.
  std::vector<float> ranks_;  // the pairs above it, for each known link
  std::vector<float> indices_;
  std::vector<float> log_rates_;
};

/// The chance that a pair with this rate is linked, if `missing_share` of all links are missing.
double link_probability(double rate, double missing_share);

}  // namespace graphkeel

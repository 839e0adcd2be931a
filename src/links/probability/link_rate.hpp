// From a link score to the chance that the pair is linked.
#pragma once

#include "graph/hold_out.hpp"
#include "learn/stack/calibrator.hpp"
#include "links/probability/negative_sample.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kLinkRate = "link_rate/";

struct LinkRateConfig {
  static LinkRateConfig at(Effort effort);
  /// With a smaller sample, which would else take a third of such a fit.
  LinkRateConfig for_warm_start() const;

  Levels levels = Levels::by_graph;
  double l2 = 10;               ///< pulls the index towards its priors
  Index max_positives = 8000;   ///< of a window
  Index max_negatives = 30000;  ///< of the sample, for that regression
  NegativeSampleConfig negatives = {};
};

/// The density of missing links among the unlinked pairs that look like a given one. A logistic
/// regression turns a pair's context into one index, and a Calibrator that into a rate.
class LinkRate {
 public:
  LinkRate() = default;
  /// Empty if `saved` is.
  explicit LinkRate(const Tensors& saved);
  Tensors tensors() const;

  /// The fold is that of the model's graph, with_links(). `held_scores` are the model's of its
  /// `held.links.positives`.
  static LinkRate fit(PairContext& model, const Fold& fold, std::span<const float> held_scores,
                      const LinkRateConfig& config = {});
  /// The same rates at the same ranks, for a model whose scores have moved since.
  LinkRate moved_to(PairContext& model, const NegativeSampleConfig& config = {}) const;

  bool empty() const { return calibrator_.empty(); }

  /// Of the window of events that it was fitted on, in the graph's units of time; else 0.
  double span() const { return span_; }

  /// The chance that each pair is linked, if `missing_share` of all links are missing. Of events,
  /// the chance of one within span(). The nodes from `first_new` on came after the fit.
  Array<double> probabilities(PairContext& model, std::span<const ScoredPair> pairs,
                              double missing_share, Id first_new) const;

 private:
  Array<float> indices_of(ConstView features) const;
  /// The missing links for each pair, if as many were missing as are known.
  Array<double> rates(PairContext& model, std::span<const ScoredPair> pairs) const;
  /// For new nodes without links, which lack all of theirs: what turns a rate into the expected
  /// number of links, such that each node has as many as a usual one.
  std::map<Id, double> scales_of(PairContext& model, Array<Id> nodes, Id first_new) const;

  double span_ = 0;
  double growth_ = 1;  // the activity_growth() over that span
  Levels levels_ = Levels::none;
  bool scales_new_nodes_ = true;
  float threshold_ = 0;    // the median score of the held-back links
  Array<float> weights_;   // of PairContext's columns
  Calibrator calibrator_;  // its ranks are in pairs for each known link
};

/// The chance that a pair with this rate is linked, if `missing_share` of all links are missing.
double link_probability(double rate, double missing_share);

}  // namespace graphkeel

#pragma once

#include "links/link_head.hpp"
#include "links/probability/link_rate.hpp"

namespace graphkeel {

/// The head that scores pairs. It serves every graph with one relation, and every method but keel.
/// Among several relations it is blind to them, but for the types of their ends.
struct PairLinkHead final : LinkHead {
  Array<float> scores(std::span<const Triple> triples, float popularity,
                      const Context& context) const override;
  std::vector<Ranking> search(std::span<const LinkQuery> queries, Index count,
                              const AnswerRule& rule, const Context& context) const override;

  const Calibration& calibration() const override { return platt; }
  Array<double> probabilities(std::span<const ScoredTriple> links, double missing_share,
                              const Context& context) const override;
  /// The same, with the levels that a search has offered to `searched`.
  Array<double> probabilities(PairContext& searched, std::span<const ScoredTriple> links,
                              double missing_share) const;
  bool has_measured_probabilities() const override { return !rate.empty(); }
  double span() const override { return rate.span(); }

  PairScorer scorer;
  Calibration platt;
  LinkRate rate;     ///< empty if no link was held back
  Id first_new = 0;  ///< the nodes from here on came after the fit
};

}  // namespace graphkeel

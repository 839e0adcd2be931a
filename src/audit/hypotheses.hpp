// What false links may look like, before any verdict.
#pragma once

#include <map>

#include "audit/bayesian_logit.hpp"
#include "audit/link_columns.hpp"

namespace graphkeel {

/// A prior for the regression of whether a link is true. A handful of verdicts, or some from the
/// top of the list, cannot tell the share of false links by themselves, but can choose among these.
struct Hypothesis {
  /// What the slope multiplies if `trusts_audit`: the plain log odds, floored softly, less `pivot`.
  float audit_input(float log_odds) const;

  /// Whether the plain audit finds the false links. The regression then reads audit_input(), and
  /// only what the other columns add to the audit. Else it reads all columns in standard units.
  bool trusts_audit = false;
  float floor = 0;
  float pivot = 0;
  NormalPrior intercept;
  NormalPrior slope;                                     ///< on the plain audit
  float deviation;                                       ///< of the weight of any other column
  float log_weight = 0;                                  ///< among the hypotheses
  std::map<TriangleColumn, NormalPrior> triangles = {};  ///< the columns that have their own priors
};

/// False links are like random pairs, and few, or as many as the plain audit suggests; they join
/// friends of a friend; or, last, they are anything. `log_odds` has the plain audit of some links.
std::vector<Hypothesis> review_hypotheses(Array<float> log_odds);

}  // namespace graphkeel

// Learning which links are false from a few verdicts. See docs/keel.md.
#pragma once

#include "audit/link_columns.hpp"
#include "graph/verdicts.hpp"

namespace graphkeel {

/// A logistic regression whose prior is the plain audit. Links are numbered as distinct_rows().
class LinkReview {
 public:
  /// Whether they are enough for a list to rest on; and a note for when they are not.
  static bool can_learn_from(const Verdicts& verdicts);
  static std::string why_not_learned(const Verdicts& verdicts);

  /// `audit` has a value for each link, and its features. The graph must outlive it.
  LinkReview(const GraphData& graph, const LinkAudit& audit, const Verdicts& verdicts,
             const Context& context);

  /// For each link, the log odds that it is true.
  std::vector<float> scores() const;

  /// AUC on the verdicts.
  struct Quality {
    double learned;  ///< by cross-validation
    double plain;
  };
  Quality quality() const;

  /// Those of `open` whose verdicts would most lower the variance of all the scores. It gives as
  /// many as there are, up to `count`.
  std::vector<Id> most_instructive(std::vector<Id> open, Index count) const;

 private:
  struct Case {
    Id link;
    bool is_true;
    std::vector<Id> groups = {};  // that its verdict speaks of
  };
  class Regression;

  void set_features(const DistinctLinks& links, const LinkAudit& audit);
  void set_groups(const DistinctLinks& links);

  Context context_;
  Matrix features_;           // links x columns, scaled so that one penalty fits all
  std::vector<float> prior_;  // the weights that give the plain audit
  /// A link is in one group of each grouping: that of the links at its first end, and so on. The
  /// last grouping is by pair of nodes, and hears the verdicts on the pair's triangles instead.
  std::vector<std::vector<Id>> groupings_;
  Id group_count_ = 0;
  std::vector<Case> cases_;  // the true ones first
};

/// The numbers, among its distinct `rows`, of those of `links` that the graph has.
std::vector<Id> link_numbers(const GraphData& graph, std::span<const Id> rows,
                             std::span<const Triple> links);

}  // namespace graphkeel

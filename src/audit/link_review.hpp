// Learning which links are false from a few verdicts. See docs/review.md.
#pragma once

#include "audit/hypotheses.hpp"
#include "audit/link_columns.hpp"
#include "graph/verdicts.hpp"

namespace graphkeel {

/// A logistic regression whose prior is the Hypothesis that best explains the verdicts. Links are
/// numbered as distinct_rows().
class LinkReview {
 public:
  /// Whether they can be enough for a list to rest on; and a note for when they are not.
  static bool may_learn_from(const Verdicts& verdicts);
  static std::string why_not_learned(const Verdicts& verdicts);

  /// `audit` has a value for each link, and its features. The graph must outlive it.
  LinkReview(const GraphData& graph, const LinkAudit& audit, const Verdicts& verdicts,
             const Context& context);

  /// Whether the verdicts are enough: some of each kind, or else they bear out the plain audit.
  bool has_learned() const;
  /// Whether there are enough of each kind for quality().
  bool has_both_kinds() const;

  /// For each link, the log odds that it is true.
  Array<float> scores() const;

  /// AUC on the verdicts.
  struct Quality {
    double learned;  ///< by cross-validation
    double plain;
  };
  Quality quality() const;

  /// Those of `open` whose verdicts would most lower the variance of all the scores, and some of
  /// the most suspect while few false links are known. It gives as many as there are, up to
  /// `count`.
  Array<Id> most_instructive(Array<Id> open, Index count) const;

 private:
  struct Case {
    Id link;
    bool is_true;
    Array<Id> groups = {};  // that its verdict speaks of
  };
  class Regression;

  void set_features(const DistinctLinks& links, const LinkAudit& audit);
  void set_groups(const DistinctLinks& links);
  void choose_hypothesis();
  Index rejected_count() const;

  Context context_;
  LinkColumn plain_;           // the plain audit's log odds
  Matrix features_;            // links x columns, in standard units; the first is of plain_
  Array<float> overlap_;       // each column's regression coefficient on the first
  std::map<Id, Index> place_;  // among them, of each of the neighbourhood_columns() that varies
  std::vector<Hypothesis> hypotheses_;
  Index chosen_ = 0;
  Index cleared_suspects_ = 0;  // true verdicts in the most suspect tenth
  /// A link is in one group of each grouping: that of the links at its first end, and so on. The
  /// last grouping is by pair of nodes, and hears the verdicts on the pair's triangles instead.
  std::vector<Array<Id>> groupings_;
  Id group_count_ = 0;
  std::vector<Case> cases_;  // the true ones first
};

/// The numbers, among its distinct `rows`, of those of `links` that the graph has.
Array<Id> link_numbers(const GraphData& graph, std::span<const Id> rows,
                       std::span<const Triple> links);

}  // namespace graphkeel

#pragma once

#include <algorithm>
#include <functional>

#include "learn/search/candidates.hpp"
#include "learn/search/link_predictor.hpp"
#include "links/features/link_history.hpp"

namespace graphkeel {

struct ShortlistSampling {
  Index hardest = 30;  ///< the head of the shortlist is all taken,
  Index of_rest = 30;  ///< then this many of its tail,
  Index per_band = 5;  ///< and of each tenfold band of popularity outside it
};

/// The nodes that may answer the queries of one step.
class CandidatePool {
 public:
  /// For an anchor, the nodes that may not answer it, ascending.
  using KnownAnswers = std::function<std::span<const Id>(Id)>;

  // What the arguments refer to must outlive it.
  /// Of a graph with one relation, by the popularity in its history.
  CandidatePool(const LinkHistory& history, const Eligibility& rule);
  CandidatePool(const LinkHistory& history, LinkEnd role, const Allowed& allowed,
                KnownAnswers known);
  /// Of a graph with several relations. The `allowed` nodes have the right type. `nodes` lists
  /// them, the most popular first.
  CandidatePool(const GraphData& graph, LinkEnd role, const Allowed& allowed, KnownAnswers known,
                Array<Id> nodes);

  /// Across two sides, that is the anchor's side.
  LinkEnd role_of(Id anchor) const;
  /// Those that may answer `anchor`, and some that may not, the most popular first.
  /// It has no new node of an overlay.
  std::span<const Id> of(Id anchor) const { return in_role(role_of(anchor)); }
  std::span<const Id> in_role(LinkEnd role) const { return nodes_[static_cast<int>(role)]; }
  /// A function that says whether a node may answer `anchor`.
  auto accepted_by(Id anchor) const {
    return [this, anchor, known = known_(anchor), sided = graph_.bipartite()](Id other) {
      return (allowed_.empty() || allowed_[other] != 0) &&
             (sided ? graph_.type_of(other) != graph_.type_of(anchor) : other != anchor) &&
             !std::ranges::binary_search(known, other);
    };
  }

  /// Samples the accepted nodes, stratified by the shortlist and then by popularity.
  /// @param shortlist  accepted nodes, the most proposed first
  /// @return           nodes without scores, whose weights sum to about the number accepted
  Array<SampledCandidate> sample(Id anchor, std::span<const Id> shortlist, Random& random,
                                 const ShortlistSampling& config = {}) const;

 private:
  const GraphData& graph_;
  LinkEnd role_;
  const Allowed& allowed_;
  KnownAnswers known_;
  SharedArray<Id> nodes_[2];  // by the anchor's role
};

}  // namespace graphkeel

#pragma once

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
  /// Takes an anchor and an answer.
  using Filter = std::function<bool(Id, Id)>;

  /// Of a graph with one relation, by the popularity in its history. What `rule` refers to must
  /// outlive it.
  CandidatePool(const LinkHistory& history, const Eligibility& rule);
  /// The same with another filter, which accepts only `allowed` nodes.
  CandidatePool(const LinkHistory& history, LinkEnd role, const Allowed& allowed, Filter filter);
  /// Of a graph with several relations. `popularity` has all that the filter may accept.
  CandidatePool(const GraphData& graph, LinkEnd role, Ranking popularity, Filter filter);

  /// Across two sides, that is the anchor's side.
  LinkEnd role_of(Id anchor) const;
  /// Those that may answer `anchor`, and some that may not, the most popular first.
  std::span<const Id> of(Id anchor) const { return nodes_[static_cast<int>(role_of(anchor))]; }
  bool accepts(Id anchor, Id other) const { return filter_(anchor, other); }

  /// Samples the accepted nodes, stratified by the shortlist and then by popularity.
  /// @param shortlist  accepted nodes, the most proposed first
  /// @return           nodes without scores, whose weights sum to about the number accepted
  std::vector<SampledCandidate> sample(Id anchor, std::span<const Id> shortlist, Random& random,
                                       const ShortlistSampling& config = {}) const;

 private:
  void set_nodes(LinkEnd role, Ranking popularity);

  const GraphData& graph_;
  LinkEnd role_;
  Filter filter_;
  std::vector<Id> nodes_[2];  // by the anchor's role
};

}  // namespace graphkeel

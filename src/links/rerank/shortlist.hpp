// Retrieval: the few nodes that are worth scoring in full.
#pragma once

#include "learn/search/best_pairs.hpp"
#include "links/features/history_features.hpp"
#include "links/rerank/proposals.hpp"

namespace graphkeel {

/// Which nodes may answer a question about an anchor.
struct Eligibility {
  LinkEnd role;      ///< the anchor's
  const Csr& known;  ///< an anchor's row lists those that may not
  const Allowed& allowed;
};

/// It fuses the best of cheap scorers: walks of two and three links, EASE, recent popularity, the
/// anchor's own latest contacts, and the embedding.
class Retriever {
 public:
  /// All arguments must outlive it.
  Retriever(const HistoryFeatures& features, const Eligibility& rule);

  /// Those that may answer `anchor`, and some that may not, the most popular first.
  std::span<const Id> pool_of(Id anchor) const;
  bool accepts(Id anchor, Id other) const;
  Pair pair_of(Id anchor, Id other) const {
    return rule_.role == LinkEnd::source ? Pair{anchor, other} : Pair{other, anchor};
  }

  /// The most proposed first.
  std::vector<Id> shortlist(Id anchor, Index size) const;
  /// The same for many, which is cheaper. `embedded` has the embedding's proposals for each, or is
  /// empty.
  std::vector<std::vector<Id>> shortlists(std::span<const Id> anchors, Index size,
                                          std::span<const Ranking> embedded,
                                          const Context& context) const;

  /// A few of the nodes that it accepts, which stand for them all. Their scores are not set.
  std::vector<SampledCandidate> sample(Id anchor, std::span<const Id> shortlist, Random& random,
                                       const ShortlistSampling& config = {}) const;

 private:
  LinkEnd role_of(Id anchor) const;
  std::vector<Ranking> by_ease(std::span<const Id> anchors, Index size) const;
  std::vector<Id> fused(Id anchor, Index size, const Ranking& eased, Ranking near) const;
  Ranking contacts(Id anchor, Index size) const;

  const HistoryFeatures& features_;
  const GraphData& graph_;
  Eligibility rule_;
  std::vector<Id> pools_[2];  // by the anchor's role
};

}  // namespace graphkeel

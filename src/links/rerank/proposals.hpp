// From the lists of several cheap scorers to one shortlist, and from that to a sample to train on.
#pragma once

#include "learn/search/candidates.hpp"

namespace graphkeel {

/// A node gets weight / (20 + its rank) from each list.
class RankFusion {
 public:
  void add(const Ranking& proposed, float weight);
  /// The most proposed first.
  std::vector<Id> best(Index size) &&;

 private:
  Ranking votes_;
};

struct ShortlistSampling {
  Index hardest = 30;  ///< the head of the shortlist is all taken,
  Index of_rest = 30;  ///< then this many of its tail,
  Index per_band = 5;  ///< and of each tenfold band of popularity outside it
};

/// A few of the accepted nodes of `pool`, which stand for them all. The pool has the most popular
/// first, and the shortlist only accepted nodes. Scores are not set.
std::vector<SampledCandidate> sample_shortlist(std::span<const Id> shortlist,
                                               std::span<const Id> pool,
                                               const std::function<bool(Id)>& accepts,
                                               Random& random,
                                               const ShortlistSampling& config = {});

}  // namespace graphkeel

// What follows what: the order of each source's events.
#pragma once

#include "core/lanes.hpp"
#include "core/sparse_sums.hpp"
#include "learn/search/neighbours.hpp"
#include "links/features/feature_source.hpp"

namespace graphkeel {

struct TransitionConfig {
  Index basket = 8;       ///< of a source's events at one time, so many stand for all
  Index window = 4;       ///< the baskets on either side of one that it is counted with
  float fading = 0.6F;    ///< what a basket counts, for each that lies between
  Index history = 24;     ///< a source's latest targets, which vote
  Index followers = 192;  ///< the strongest of each target, which are kept
};

/// A source's events at one time are a basket. Each target's followers are counted over all
/// sources' baskets, and a source's latest targets vote for theirs.
class Transitions final : public PreparedLinkFeatures {
 public:
  // The lanes: where a follower stood, seen from the target that it follows.
  static constexpr int kNext = 0;      ///< in the next basket
  static constexpr int kLater = 1;     ///< in the window after it
  static constexpr int kEarlier = 2;   ///< in the window before it
  static constexpr int kTogether = 3;  ///< in the same basket

  struct Values {
    Lanes after_last{};    ///< the votes of the source's last basket
    Lanes after_recent{};  ///< of its latest ones, each fading
    float own_recent = 0;  ///< the target's own place among those, as the weight of its vote
    float unused[3] = {};
  };

  Transitions(const GraphView& graph, const Context& context, const TransitionConfig& config = {});

  void fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const override;

  /// The `count` nodes that `accepts` lets through with the most votes to follow.
  Ranking propose(const GraphView& graph, Id source, Index count,
                  const std::function<bool(Id)>& accepts) const;

 private:
  class Baskets;
  struct Voter {
    Id target;
    float last;    // its weight in the last basket
    float recent;  // and in all
  };
  struct Follower {
    Id target;
    HalfLanes counts;  // over the root of the number of events of the target that it follows
  };

  void add_voters(const Baskets& baskets, Id source, Array<Voter>& voters) const;
  std::span<const Voter> voters_of(const GraphView& graph, Id source,
                                   GuestValues<Array<Voter>>& guests) const;
  /// They last until this thread asks again.
  const SparseSums<Values>& votes_of(std::span<const Voter> voters) const;
  /// The same for one target, in the same order.
  Values votes_for(std::span<const Voter> voters, Id target) const;

  TransitionConfig config_;
  Array<Index> voter_starts_;  // a node each, and one more
  Array<Voter> voters_;
  std::vector<Array<Follower>> followers_;  // of each node, ascending
};

}  // namespace graphkeel

// Walks of two and three links, with direction, in several views of the links at once.
#pragma once

#include <array>
#include <functional>
#include <span>
#include <type_traits>

#include "core/lanes.hpp"
#include "core/sparse_sums.hpp"
#include "learn/search/neighbours.hpp"
#include "links/features/feature_source.hpp"

namespace graphkeel {

// The lanes: what a link counts in each view.
constexpr int kPlainView = 0;     ///< 1
constexpr int kWeightedView = 1;  ///< log2(1 + Tally::weight)
constexpr int kRecentView = 2;    ///< Tally::recent
constexpr int kLatestView = 3;    ///< log2(1 + Tally::events_64)

/// From a to b. A node's degree is the sum of its links in that view.
struct WalkSums {
  Lanes two{};        ///< a - k - b, either way, over degree(k)
  Lanes three{};      ///< a - k - l - b, over (degree(k) degree(l))^0.7 degree(b)^0.4: RP3beta
  Lanes symmetric{};  ///< the same, over degree(k) degree(l) (degree(a) degree(b))^0.5: GF-CF
  // Only on a directed graph with one kind of node.
  Lanes out_out{};     ///< a > k > b, over 1 + degree(k)
  Lanes out_in{};      ///< a > k < b
  Lanes in_out{};      ///< a < k > b
  Lanes in_in{};       ///< a < k < b
  Lanes out_in_out{};  ///< a > k < l > b, as `three` but with the degrees in those directions
  /// The walks of `out_in_out`, or else of `three`, as votes: the cosines of b with a's targets,
  /// and of a with b's sources. Those two in the plain view, then in the recent one.
  Lanes cosines{};
};

struct WalkConfig {
  /// A node keeps about this many of its links, so that a hub's cost is bounded. They stand for
  /// those left out.
  Index hub_degree = 512;
  bool short_ends = false;       ///< they do so only in the middle of a walk
  Index proposing_middles = 96;  ///< the strongest l, through which three-link walks propose
};

class Walks final : public PreparedLinkFeatures {
 public:
  using Filter = std::function<bool(Id)>;

  explicit Walks(const LinkHistory& history, const WalkConfig& config = {});

  /// Its values are WalkSums.
  void fill(const PairBatch& batch, const ChosenColumns& columns, View rows) const override;

  /// The `count` nodes that `accepts` lets through with the most walks of three links from or to
  /// `anchor`, and likewise of two. These walks only pass the strongest middles.
  std::array<Ranking, 2> propose(const LinkHistory& history, Id anchor, LinkEnd role, Index count,
                                 const Filter& accepts) const;

 private:
  /// A link, as one of its ends sees it.
  struct Step {
    Id node;
    float boost;  // 1 / its chance of being a middle link; 0 if it is none
    HalfLanes out;
    HalfLanes in;
  };
  struct Degrees {
    Lanes out{};
    Lanes in{};
    Lanes both{};
  };
  /// A node as the first or the last of a walk.
  struct End {
    std::span<const Step> steps;
    const Degrees* scales;         // as end_scales_
    const Degrees* cosine_scales;  // and so on
    float boost;
  };
  /// What a guest's End refers to. It keeps all of its links, and is never a middle.
  struct Guest {
    Array<Step> steps;
    Degrees scales;
    Degrees cosine_scales;
  };
  struct Offer;
  struct DirectedOffer;
  template <bool kDirected>
  using Surroundings = SparseSums<std::conditional_t<kDirected, DirectedOffer, Offer>>;

  std::span<const Step> steps_of(Id node) const {
    return std::span(steps_).subspan(offsets_[node], offsets_[node + 1] - offsets_[node]);
  }
  /// From the node whose rows these are, whose `degrees` it adds to.
  Step step_to(Id node, float boost, const BothWays& rows, Degrees& degrees) const;
  Degrees scales_of(const Degrees& degrees, float power) const;
  End end_of(const LinkHistory& history, Id node, GuestValues<Guest>& guests) const;
  /// It lasts until this thread asks about another anchor.
  template <bool kDirected>
  const Surroundings<kDirected>& surroundings_of(const LinkHistory& history, Id anchor) const;
  template <bool kDirected>
  void walk_from(std::span<const Step> steps, Surroundings<kDirected>& around) const;
  template <bool kDirected>
  WalkSums sums_to(const Surroundings<kDirected>& around, const End& first, const End& second,
                   bool from_first) const;
  // fill() and propose().
  template <bool kDirected>
  void fill_rows(const PairBatch& batch, const ChosenColumns& columns, View rows) const;
  template <bool kDirected>
  std::array<Ranking, 2> proposals(const LinkHistory& history, Id anchor, LinkEnd role, Index count,
                                   const Filter& accepts) const;

  WalkConfig config_;
  bool directed_;
  bool two_sided_;
  int proposing_view_;
  Array<Index> offsets_;
  Array<Step> steps_;        // a node's middle links come first
  Array<float> end_boosts_;  // 1 / the chance that a node keeps a link
  Array<Lanes> degrees_;
  Array<Degrees> middle_scales_;  // degree^-0.7
  Array<Degrees> end_scales_;     // degree^-0.4
  Array<Degrees> cosine_scales_;  // degree^-0.5
};

}  // namespace graphkeel

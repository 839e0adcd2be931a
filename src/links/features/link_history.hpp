// What the links say about each pair and each node: how many, how heavy and how recent.
#pragma once

#include <functional>

#include "core/context.hpp"
#include "graph/overlay.hpp"

namespace graphkeel {

/// The rows from one node to another, or all those into or out of a node. Time is counted in
/// events: an event's age is the share of all events that came after it.
struct Tally {
  float links = 0;   ///< distinct ones
  float weight = 0;  ///< the positive weights, over the median
  float high = 0;    ///< rows above the median weight
  float low = 0;     ///< rows below 85% of the weights
  float recent = 0;  ///< links, each counting its events' mean decay at a half-life of 1/16
  float events = 0;
  float events_4 = 0;  ///< decayed at a half-life of 1/4, and so on
  float events_16 = 0;
  float events_64 = 0;
  float events_256 = 0;
  float last = 0;   ///< 2 / (the age of the last event + 0.001)
  float first = 0;  ///< 100 times the age of the first event

  void operator+=(const Tally& more);
};

/// Without a direction, the two are the same.
struct BothWays {
  Tally out;
  Tally in;
};

class LinkHistory {
 public:
  /// The graph must outlive it. Hidden rows count for nothing.
  explicit LinkHistory(const GraphView& graph);
  /// Of a view that is laid_over() the graph of `base`. Both must outlive it.
  LinkHistory(const LinkHistory& base, const GraphView& laid);

  const GraphView& graph() const { return graph_; }
  /// The merged, undirected view.
  PatchedRows neighbours() const { return neighbours_; }
  /// No two histories of a process have the same.
  std::uint64_t serial() const { return serial_; }

  const BothWays& of(Id node) const {
    if (base_ == nullptr) return nodes_[node];
    const Id guest = graph_.overlay()->guest(node);
    return guest == kNone ? base_->nodes_[node] : nodes_[guest];
  }
  /// As the first node sees them.
  BothWays between(Pair nodes) const;

  /// The nodes of the base that may answer an anchor in this role, the most popular first. Among
  /// events, those are the ones with the most recent links.
  const Array<Id>& by_popularity(LinkEnd role) const;

  /// Visits each linked pair once, in ascending order. It must have no overlay.
  void for_pairs(const std::function<void(Pair, const BothWays&)>& visit) const;

 private:
  BothWays tally(Id node, const LinkTable& links, Index first_row, Index last_row) const;
  static std::uint64_t next_serial();

  const GraphView& graph_;
  const LinkHistory* base_ = nullptr;
  PatchedRows neighbours_;
  std::uint64_t serial_ = next_serial();
  std::span<const float> ages_;  // of each row of the base
  float median_weight_ = 1;
  float low_weight_ = 1;
  float typical_weight_ = 1;  // the median of their sizes
  Array<BothWays> nodes_;     // or guests
  Lazy<Array<Id>> by_popularity_[2];
};

}  // namespace graphkeel

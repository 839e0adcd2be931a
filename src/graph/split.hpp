// How a link head hides links from itself, for plain and typed graphs alike.
#pragma once

#include "graph/hold_out.hpp"

namespace graphkeel {

/// A fold of a HoldOut, made ready for ranking. It has its `links`, and a view of its own, whose
/// indices go when it does.
Fold with_links(Fold fold);

/// Half of a fold's hidden links, by their sources. What is scored on it is tuned on the others.
struct TestHalf {
  /// One half. If what is tuned can be `cross_fitted` and the cases are few, each half in turn.
  static std::vector<TestHalf> of(const Fold& fold, bool cross_fitted);

  /// Whether the node's list is tested.
  bool asks(Id node) const { return halves[node] == half; }
  bool tests(Pair link) const { return asks(graph->as_given(link).first); }
  /// Whether it is neither tested nor in a tested list.
  bool tunes(Pair link) const;

  GraphPtr graph;
  SharedArray<std::uint8_t> halves;  ///< a node each
  std::uint8_t half;
};

struct SplitConfig {
  double fold_share = 0.1;  ///< of the links that are no events
  /// Each window ends at this share of the events before the next's end. With a horizon, they
  /// spread evenly over the later `spread` of the events.
  double window_step = 0.9;
  double spread = 0.6;
  /// With a short horizon, the windows together still hold so many events.
  Index min_window_events = 9000;
  // For a Split that draws its own test and tune links.
  double test_share = 0.25;  ///< of as many links as a fold hides
  Index max_test_links = 300;
  double tune_share = 0.2;  ///< of the links that the latest fold hides; more with more folds
  Index max_tune_links = 1000;
  double new_node_share = 0.03;  ///< of the nodes with attributes, for each of up to three folds
  Index max_new_nodes = 200;
};

/// The train folds fit a head's members, the tune fold its blend and its calibrator, and the test
/// is only reported.
class Split {
 public:
  /// For a head that reads the method's embedding. It tunes on `held`, which the embedding has not
  /// seen, and is tested on a TestHalf of that.
  Split(Fold held, Index folds, std::uint64_t seed, const SplitConfig& config = {});
  /// For a head that trains vectors of its own on each fold. The tune fold is also train fold 0,
  /// and the last train fold has new nodes. Any `given` links are the test and that fold's, which
  /// then hides nothing.
  Split(const GraphView& graph, Index folds, std::uint64_t seed, const SplitConfig& config = {},
        const GivenLinks& given = {});

  Index folds() const { return folds_; }
  /// A random share of the links, and of events the window that is `back` windows from the latest.
  /// It is drawn on request, so that only one need be in memory.
  Fold train(Index back) const;
  const Fold& tune() const { return tune_; }
  /// Links that no fold has, in any spelling, shown or hidden. Of a graph with events, they are
  /// events of the latest window. It is empty for a TestHalf.
  const Array<Triple>& test() const { return test_; }
  /// All of `graph` but the links of a few new nodes, to see how the final scores are distributed.
  Fold whole(const GraphPtr& graph) const;

 private:
  Fold draw(Index back) const;

  Index folds_;
  std::uint64_t seed_;
  SplitConfig config_;
  bool own_test_;
  double window_share_;  // of the events
  GraphPtr rest_;        // what the folds are drawn from
  Fold tune_;
  Array<Triple> test_;
};

}  // namespace graphkeel

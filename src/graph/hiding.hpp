// Drawing parts of a graph to hide, and the false cases to judge them against.
#pragma once

#include "core/random.hpp"
#include "graph/graph_view.hpp"

namespace graphkeel {

/// Hidden true pairs, and pairs that are not in the graph.
struct LabelledPairs {
  Array<Pair> positives;
  Array<Pair> negatives;

  bool empty() const { return positives.empty() || negatives.empty(); }
};

struct HeldLabels {
  Array<Id> nodes;
  Csr truth;  // a row for each of `nodes`
};

/// `count` of the items, in random order.
template <class T>
Array<T> sample(Array<T> items, Index count, Random& random) {
  count = std::min(count, std::ssize(items));
  for (Index i = 0; i < count; ++i)
    std::swap(items[i], items[i + random.below(std::ssize(items) - i)]);
  return {items.begin(), items.begin() + count};
}

/// How links are hidden, by `fit` and by `evaluate` alike. Events lose their latest rows. Other
/// links go at random, both directions of a pair together, so that neither gives the other away.
struct HiddenLinks {
  Array<Pair> all_pairs() const;

  Array<Id> rows;  // to hide
  /// The links that are then gone, each once and in random order. Of events, only those between
  /// predictable_nodes().
  Array<Pair> pairs;
  Array<Pair> repeats;  // likewise, the hidden events' links that earlier events have too
};

/// The latest events among `rows`, as large a share of them as `count` is of `rows`. Equal times
/// stay together, on the side that comes nearer to that share and leaves neither side empty.
Array<Id> latest_events(const GraphData& graph, std::span<const Id> rows, Index count);

/// About `count` of `rows`, which ascend and are not hidden. Of the drawn
/// pairs that are linked both ways, `one_way_share` lose only one, from which replies are learned.
HiddenLinks split_links(const GraphData& graph, std::span<const Id> rows, Index count,
                        Random& random, double one_way_share = 0);

/// The rows of these links that are not hidden.
Array<Id> rows_of(const GraphData& graph, std::span<const Pair> pairs);

enum class PairDraw {
  uniform,
  hubs,     // each end in proportion to its degree
  two_hop,  // the ends share a neighbour
  spammer,  // one end is among a few nodes, with a hundred such links each
};

/// Up to `count` distinct pairs that could be linked and are not, either way, in random order.
Array<Pair> draw_non_links(const GraphData& graph, Index count, Random& random,
                           PairDraw how = PairDraw::uniform);

/// The entries that are neither numeric nor pieces of words.
Array<Pair> flag_cells(const Attributes& attributes);

/// `count` of those `cells`, each against `rounds` empty cells: one for each, then again. An empty
/// cell is of the same node, and for a category of the same column, since a node's count of entries
/// or its blank column would betray that it lost one. An entry that has no such cell is passed
/// over.
LabelledPairs draw_attribute_cases(const Attributes& attributes, Array<Pair> cells, Index count,
                                   Index rounds, Random& random);

Array<Id> labelled_nodes(const Labels& labels);
/// Those with a label or a quantity; and those in one part of the split file.
Array<Id> labelled_nodes(const GraphData& graph);
Array<Id> labelled_nodes(const GraphData& graph, SplitPart part);

void hide_links(GraphData& graph, std::span<const Id> rows);
/// A new table, without the hidden rows. The pairs must be new to it, and each gets the weight,
/// relation and time of a row that is there.
void add_links(GraphData& graph, const Array<Pair>& links, Random& random);
/// A word takes its pieces with it, which would spell it out.
void remove_attribute_cells(GraphData& graph, Array<Pair> cells);
HeldLabels remove_labels(GraphData& graph, Array<Id> nodes);

GraphData without_labels(GraphData graph);
/// Drops the labels outside train and val, and the names that only they used.
void remove_test_labels(GraphData& graph);
/// Leaves only the quantities of train, if there is a split.
GraphPtr without_val_quantities(const GraphPtr& graph);

/// The graph on `nodes`, numbered in that order, without the hidden rows.
GraphData subgraph(const GraphData& graph, const Array<Id>& nodes);

}  // namespace graphkeel

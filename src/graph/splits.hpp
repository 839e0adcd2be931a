// Drawing parts of a graph to hide, and the false cases to judge them against.
#pragma once

#include <vector>

#include "core/random.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

/// Hidden true pairs, and pairs that are not in the graph.
struct LabelledPairs {
  std::vector<Pair> positives;
  std::vector<Pair> negatives;

  bool empty() const { return positives.empty() || negatives.empty(); }
};

struct HeldLabels {
  std::vector<Id> nodes;
  Csr truth;  // a row for each of `nodes`
};

/// `count` of the items, in random order.
template <class T>
std::vector<T> sample(std::vector<T> items, Index count, Random& random) {
  count = std::min(count, std::ssize(items));
  for (Index i = 0; i < count; ++i)
    std::swap(items[i], items[i + random.below(std::ssize(items) - i)]);
  return {items.begin(), items.begin() + count};
}

enum class PairDraw {
  uniform,
  hubs,     // each end in proportion to its degree
  two_hop,  // the ends share a neighbour
  spammer,  // one end is among a few nodes, with a hundred such links each
};

/// Up to `count` distinct pairs that could be linked and are not, in random order.
std::vector<Pair> draw_non_links(const GraphData& graph, Index count, Random& random,
                                 PairDraw how = PairDraw::uniform);

/// `share` of the entries that are not numeric, at most `most`, and as many empty cells.
LabelledPairs draw_attribute_cases(const GraphData& graph, double share, Index most,
                                   Random& random);

std::vector<Id> labelled_nodes(const GraphData& graph);
/// The labelled nodes in one part of the split file.
std::vector<Id> labelled_nodes(const GraphData& graph, Split part);

void remove_links(GraphData& graph, std::vector<Pair> links);
/// The links must be new. Each gets the weight of a link that is there.
void add_links(GraphData& graph, const std::vector<Pair>& links, Random& random);
void remove_attribute_cells(GraphData& graph, std::vector<Pair> cells);
HeldLabels remove_labels(GraphData& graph, std::vector<Id> nodes);

/// Drops the labels outside train and val, and the names that only they used.
void remove_test_labels(GraphData& graph);

/// The graph on `nodes`, numbered in that order.
GraphData subgraph(const GraphData& graph, const std::vector<Id>& nodes);

/// The values of the links `from`, carried over to the links `to`. Both lists ascend.
std::vector<float> remap_link_values(std::span<const Pair> from, std::span<const float> values,
                                     std::span<const Pair> to, float fallback);

}  // namespace graphkeel

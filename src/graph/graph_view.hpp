#pragma once

#include <memory>

#include "core/lazy.hpp"
#include "core/patched_rows.hpp"
#include "graph/hub_weights.hpp"
#include "graph/triples.hpp"
#include "graphkeel/graph.hpp"

namespace graphkeel {

struct Overlay;

/// What a model may see: a graph under its mask, which no longer changes. Each index of its links
/// is built on first use, shared by all who hold the view, and freed with it. Any thread may ask.
class GraphView : public GraphData {
 public:
  explicit GraphView(GraphData graph, std::shared_ptr<const Overlay> overlay = {})
      : GraphData(std::move(graph)), overlay_(std::move(overlay)) {}

  /// Null unless the view is laid_over() another.
  const Overlay* overlay() const { return overlay_.get(); }
  /// The view below any overlay.
  const GraphView& base() const;

  // These take in an overlay.

  bool is_guest(Id node) const;
  /// Those of neighbours() and of known().
  PatchedRows neighbour_rows() const;
  PatchedRows known_rows(LinkEnd end) const;
  /// Whether the link is known to either of its ends.
  bool knows(Pair link) const;
  /// The table that has the rows between two nodes.
  const LinkTable& links_of(Pair nodes) const;
  /// The attributes that have a node's, and its row there.
  std::pair<const Attributes&, Id> attributes_of(Id node) const;
  bool describes(Id node) const;
  /// The times of the first and the last row, hidden or not.
  std::pair<double, double> time_range() const;

  // These are of a view without an overlay.

  /// Its adjacency(), with a 1 for each linked pair.
  const Csr& neighbours() const;
  /// Its known_links().
  const Csr& known(LinkEnd end) const;
  /// n x n and empty: what is left out where known links may be answers too.
  const Csr& no_links() const;
  /// Each node's links, by relation and direction.
  const AnswerLists& lists() const;
  /// Its event_ages().
  const Array<float>& ages() const;
  /// The age of an event at this time.
  float age_at(double time) const;
  const HubWeights& hubs() const;
  bool has_negative_weights() const;

 private:
  std::shared_ptr<const Overlay> overlay_;
  Lazy<std::pair<double, double>> time_range_;
  Lazy<Array<double>> sorted_times_;
  Lazy<bool> has_negative_weights_;
  Lazy<Csr> neighbours_;
  Lazy<Csr> known_[2];
  Lazy<Csr> no_links_;
  Lazy<AnswerLists> lists_;
  Lazy<Array<float>> ages_;
  Lazy<HubWeights> hubs_;
};

using GraphPtr = std::shared_ptr<const GraphView>;

/// Of another view, it is the same graph with none of the indices.
GraphPtr view_of(GraphData graph);

/// With one undirected row for each linked pair, and none hidden.
GraphPtr merged(const GraphPtr& graph);
/// With Attributes::flattened().
GraphPtr flattened(const GraphPtr& graph);

/// The way between the public Graph and its data.
struct GraphAccess {
  static const GraphPtr& data(const Graph& graph) { return graph.data_; }
  static Graph wrap(GraphData data) { return Graph(view_of(std::move(data))); }
};

}  // namespace graphkeel

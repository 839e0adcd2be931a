#pragma once

#include <memory>

#include "core/lazy.hpp"
#include "graph/hub_weights.hpp"
#include "graph/triples.hpp"
#include "graphkeel/graph.hpp"

namespace graphkeel {

/// What a model may see: a graph under its mask, which no longer changes. Each index of its links
/// is built on first use, shared by all who hold the view, and freed with it. Any thread may ask,
/// but asking takes a lock, so a tight loop keeps the reference.
class GraphView : public GraphData {
 public:
  explicit GraphView(GraphData graph) : GraphData(std::move(graph)) {}

  /// Its adjacency(), with a 1 for each linked pair.
  const Csr& neighbours() const;
  /// Its known_links().
  const Csr& known(LinkEnd end) const;
  /// n x n and empty: what is left out where known links may be answers too.
  const Csr& no_links() const;
  /// Each node's links, by relation and direction.
  const AnswerLists& lists() const;
  /// Its event_ages().
  const std::vector<float>& ages() const;
  const HubWeights& hubs() const;

 private:
  Lazy<Csr> neighbours_;
  Lazy<Csr> known_[2];
  Lazy<Csr> no_links_;
  Lazy<AnswerLists> lists_;
  Lazy<std::vector<float>> ages_;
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

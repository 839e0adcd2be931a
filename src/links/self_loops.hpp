// A node's links to itself. No walk or vector says anything of those, so they have their own model.
#pragma once

#include <array>

#include "core/tensors.hpp"
#include "graph/graph_view.hpp"
#include "links/link_head.hpp"

namespace graphkeel {

/// The prefix of its tensors.
constexpr const char* kSelfLoops = "self_loops/";

/// A logistic regression gives the chance of a loop from the node's earlier loops and other events.
/// Its score is that of a link with the same chance, so the two can stand in one list. A loop that
/// is no event is certain if the graph has it, and else impossible.
class SelfLoopHead {
 public:
  /// The graph has loops, and `links` answers about its other links.
  static SelfLoopHead fit(const GraphView& graph, const LinkHead& links, const Context& context);
  explicit SelfLoopHead(const Tensors& saved);
  Tensors tensors() const;

  /// Each is from a node to itself. It is 0 for a relation without loops.
  Array<double> probabilities(const GraphData& graph, std::span<const Triple> loops) const;
  /// It is kExcluded for a chance of 0.
  float score_of(double probability) const;

 private:
  SelfLoopHead() = default;

  double span_ = 0;  // of time, that a chance is about
  Array<float> weights_;
  std::array<float, 2> line_ = {1, 0};  // the slope and the intercept, from log odds to scores
};

}  // namespace graphkeel

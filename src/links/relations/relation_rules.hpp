// What the relations say of each other, counted on the visible links.
#pragma once

#include "core/context.hpp"
#include "core/matrix.hpp"
#include "graph/triples.hpp"

namespace graphkeel {

/// Longer lists say almost nothing, at great cost, so no walk goes through them.
constexpr Index kMaxWalkedList = 1000;

/// A confidence is the share of cases in which a step holds, with five failures added. The matrices
/// are steps x steps, with a row for the step that is predicted.
struct RelationRules {
  RelationRules(const GraphData& graph, const AnswerLists& lists);

  /// The confidence in `step` between the ends of a walk by `first` and then by each column.
  std::pair<std::span<const Id>, std::span<const float>> after(Step step, Step first) const;

  Matrix pair;        ///< the confidence, given that the column joins the same two nodes
  Matrix regression;  ///< on all the steps that join them; zero where there are hundreds
  Matrix role;        ///< that a node takes the step at all, given that it takes the column
  Csr paths;          ///< its column is first * steps + second

  Array<Index> askers;  ///< of each step: the nodes that take it
  Array<Index> links;   ///< likewise
};

}  // namespace graphkeel

// Why a node got its answer.
#pragma once

#include "labels/label_head.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {

/// The columns and features behind some answers. An answer is a node and a label, or 0 for a
/// quantity.
struct LabelReasons {
  /// `head` may be null. Each answer keeps its `count` strongest reasons.
  LabelReasons(const GraphData& graph, const FittedPredictor& first_stage, const LabelHead* head,
               std::span<const Pair> answers, Index count, const Context& context);

  /// The attributes, by their numbers, and then all else.
  Names titles;
  /// Strongest first. A score is what the reason adds to the log odds, or to the scaled quantity.
  std::vector<Ranking> of_answer;
};

/// For each answer, the `count` neighbours whose labels speak most for it: by how much likelier the
/// answer is beside that label, or for a quantity, by how far theirs lies on its side of the mean.
/// Known labels come first. `predicted` has a row of answers for every node.
std::vector<Array<Pair>> telling_neighbours(const GraphView& graph, ConstView predicted,
                                            std::span<const Pair> answers, Index count,
                                            const Context& context);

}  // namespace graphkeel

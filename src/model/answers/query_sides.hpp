// In a bipartite graph, the side of a node without links is only a guess. A query overrules it.
#pragma once

#include <functional>

#include "model/answers/answer_table.hpp"
#include "model/answers/ranking.hpp"

namespace graphkeel {

/// The model with such nodes on the sides that a query for lists gives them: a node that asks is
/// a source, or with `incoming` a target, and the candidates are on the other side.
ModelData with_sides_of(const Request& request, ModelData model);

/// The graph with such nodes on the sides that the first of `pairs` to name each gives it.
GraphData with_sides_of(std::span<const Pair> pairs, GraphData graph);

/// Gives a row for each pair, from the model that it is passed.
using PairAnswerer = std::function<AnswerTable(const ModelData&, std::span<const Pair>)>;

/// The answers to `pairs`, each with such nodes on the sides that it gives them: opposite an end
/// that has links, or else the first as the source.
AnswerTable answer_with_sides(std::span<const Pair> pairs, const ModelData& model,
                              const PairAnswerer& answer);

}  // namespace graphkeel

// What a model's requests would otherwise each compute for the whole graph.
#pragma once

#include "core/lazy.hpp"
#include "learn/search/link_predictor.hpp"
#include "links/probability/pair_context.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// Each part is made on first use. Copies of a model share it while they have one graph.
struct AnswerCache {
  Lazy<NodeLevels> levels;
  Lazy<Array<Index>> attribute_holders;
  Lazy<Matrix> labels;  ///< the label_answers() of every node
  Lazy<Array<bool>> labelled_types;

  /// The vectors in rows of length 1, and the nodes of each type and then of all, as targets.
  struct Directions {
    FactorisedScore unit;
    std::deque<IndexedTargets> by_type;
  };
  Lazy<std::unique_ptr<const Directions>> directions;
};

/// Of the graph below any overlay. Events have none.
inline const NodeLevels& kept_levels(const ModelData& model) {
  return model.cache->levels.get(
      [&] { return NodeLevels(model.graph->timed() ? 0 : model.graph->base().size()); });
}

}  // namespace graphkeel

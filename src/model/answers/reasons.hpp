// Which of a source's own links an answer is owed to.
#pragma once

#include "model/model_data.hpp"

namespace graphkeel {

/// It is empty where the source has no link that bears on the answer.
struct Reason {
  /// With one relation, the ends of up to three of the source's links, the strongest first. With
  /// several, the nodes of a path from the source, of which the last is the target.
  Array<Id> nodes;
  Array<Step> steps = {};  ///< of a path: how each of those is reached
};

/// A link's share is that of the walks of up to three links through it, each over the degrees on
/// its way. Among several relations, a walk also counts as much as its rule is confident.
std::vector<Reason> reasons_for(const ModelData& model, std::span<const Triple> links);

/// "teacup; saucer", or "ann -bought-> teacup <-bought- bob -bought-> saucer".
std::string reason_text(const GraphData& graph, Id source, const Reason& reason);

}  // namespace graphkeel

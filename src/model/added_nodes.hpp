// A model with nodes and links that came after its fit.
#pragma once

#include "core/lazy.hpp"
#include "graph/addition.hpp"
#include "ingest/graph/unknown_ids.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// An addition that lies over a model. Questions about links read the overlay. Any other question
/// needs the grown graph, which is made for the first that is asked.
struct LaidAddition {
  std::shared_ptr<const ModelData> base;
  Addition addition;
  Lazy<PairScorer> scorer;
  Lazy<std::shared_ptr<const ModelData>> grown;
};

/// `grown` is the model's graph with more nodes or events. All that depends on it is made again.
ModelData with_more_nodes(ModelData model, const GraphPtr& grown, const Context& context);

/// It lies over the model if both allow that. `model` must have no addition over it.
ModelData with_addition(const std::shared_ptr<const ModelData>& model, Addition addition,
                        const Context& context);

/// With those ids as nodes that have neither links nor attributes.
ModelData with_unknown(const std::shared_ptr<const ModelData>& model, const UnknownIds& unknown);

/// The model with the scorer of any overlay, which answers about links.
ModelData for_links(ModelData model);

/// The model with any overlay made part of its graph, which answers everything. It keeps its
/// context.
ModelData with_grown_graph(const ModelData& model);

}  // namespace graphkeel

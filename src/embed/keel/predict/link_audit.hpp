#pragma once

#include "embed/keel/predict/keel_model.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

/// Each fold costs a pass of the encoder. A large graph with many links a node can spare more, so
/// the folds fall from ten to five as the links double.
Id audit_folds_for(const GraphData& graph);

/// Scores every link as if it were missing: a fold of them at a time, on the graph without them.
LinkAudit audit_links(const GraphData& graph, const KeelModel& model, PairWeights scorer,
                      const Context& context);

}  // namespace graphkeel

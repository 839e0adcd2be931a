#pragma once

#include "methods/keel/predict/keel_model.hpp"
#include "train/predictor.hpp"

namespace graphkeel {

/// Scores every link as if it were missing: a fold of them at a time, on the graph without them.
LinkAudit audit_links(const GraphData& graph, const KeelModel& model, PairWeights scorer,
                      const Context& context);

}  // namespace graphkeel

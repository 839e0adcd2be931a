#pragma once

#include "embed/keel/predict/keel_model.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

/// Scores every link as if it were missing: a fold of them at a time, on the graph without them.
LinkAudit audit_links(const GraphData& graph, const KeelModel& model, PairWeights scorer,
                      const Context& context);

}  // namespace graphkeel

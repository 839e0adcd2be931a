// The evaluation of a forecast: each of the latest periods is scored by a fit of its own, on the
// labels that were known when it began. Links without times have folds in place of periods.
#pragma once

#include "core/context.hpp"
#include "core/settings.hpp"
#include "graph/graph_data.hpp"
#include "graphkeel/evaluate.hpp"

namespace graphkeel {

/// The task of one period's scores starts with this.
constexpr const char* kPeriodTask = "labels: ";

struct BacktestSpec {
  Index periods;       ///< at most
  double share = 0.4;  ///< of the labels, that they hold together
};

/// It has the task "labels", whose runs are the periods, and the main metric of each period.
Evaluation rolling_backtest(const GraphData& graph, const Settings& fit, BacktestSpec spec,
                            const Context& context);

}  // namespace graphkeel

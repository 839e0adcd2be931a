// The fit of a graph that has dated labels, or labels on links.
#pragma once

#include "model/fitting.hpp"

namespace graphkeel {

struct ForecastOptions;
ForecastOptions forecast_options(const Settings& settings);

/// Whether the fit trains an embedding. With dated labels it does only if --for asks for more than
/// labels.
bool trains_vectors(const GraphData& graph, const Settings& settings);

/// Fits the graph's other jobs, given the graph without its dated labels and a plan for those jobs.
using OtherJobs = std::function<ModelData(const GraphPtr&, FitPlan)>;

ModelData fit_dated(const GraphPtr& graph, const Settings& settings, FitPlan plan,
                    const OtherJobs& fit_others, const Context& context);

}  // namespace graphkeel

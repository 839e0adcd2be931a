#pragma once

#include "forecast/features/feature_plan.hpp"

namespace graphkeel {

/// Writes the features of the plan's first `blocks`, a row for each question. A feature reads only
/// what was known before its question's time, and the own row but for its outcomes. So it is the
/// same whatever came later, and whatever else is asked.
void fill_features(Timelines& timelines, const FeaturePlan& plan, Index blocks,
                   const Questions& questions, ColumnRange out, const Context& context);

}  // namespace graphkeel

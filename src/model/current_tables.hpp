// A forecast, over today's tables in place of those that it was fitted on.
#pragma once

#include "model/model_data.hpp"

namespace graphkeel {

/// The read_options() with which today's tables are read as the model's were. Throws UsageError
/// unless it has a forecast.
Options options_for_current_tables(const ModelData& model, bool is_schema, bool has_attributes);

/// It answers only about labels. Past labels and attributes that `today` lacks are the model's.
ModelData with_current_tables(const ModelData& model, const GraphData& today);

}  // namespace graphkeel

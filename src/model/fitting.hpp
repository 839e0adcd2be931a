#pragma once

#include "core/settings.hpp"
#include "model/model_data.hpp"
#include "train/training.hpp"

namespace graphkeel {

struct FitPlan {
  Reserve reserve;
  /// Without the record, nothing is scored or calibrated, and probes wait until they are asked.
  bool record = true;
  const ModelData* start = nullptr;
  TrainingPlan training;  // only its team and its checkpoint fields are read
};

/// Checks `options` against those of the method that they name.
Settings fit_settings(const Options& options);

/// In an MPI job, only the root rank's result has a predictor.
ModelData fit_model(const GraphPtr& graph, const Settings& settings, FitPlan plan,
                    const Context& context);

}  // namespace graphkeel

// What a fit measures on held-back data, as tensors that a checkpoint can hold.
#pragma once

#include "learn/training/validation.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// The scores and calibrations that the stage's held-back data gives: "score/TASK", "cases/TASK",
/// "calibration/TASK" and "link_rate/...", for the kinds that it has.
Tensors calibrate(const Predictor& predictor, const Stage& stage, Effort effort,
                  const Context& context);

Tensors case_counts(const ValidationSet& held);

/// "baseline/TASK/NAME", on the same cases.
Tensors baseline_scores(const Stage& stage, Effort effort, const Context& context);

/// A model's calibrations in that form, and the reverse.
Tensors calibrations_of(const ModelData& model);
void set_calibrations(ModelData& model, const Tensors& results);

}  // namespace graphkeel

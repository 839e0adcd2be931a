// What a fit measures on held-back data: "score/TASK", "cases/TASK", "baseline/TASK/NAME" and
// "calibration/TASK". They are tensors, so that a checkpoint can hold them.
#pragma once

#include "learn/training/validation.hpp"
#include "links/link_test.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

void put_score(Tensors& results, const std::string& task, TaskScore score);
void put_calibration(Tensors& results, const std::string& task, const Calibration& calibration);

/// The score and the calibration of the attributes, on entries that nothing was tuned on.
Tensors attribute_results(const Predictor& predictor, const LabelledPairs& test,
                          const Context& context);

/// The untrained baselines on what the fold hides. Of its links, they are scored on `halves`.
Tensors baseline_scores(const Fold& fold, std::vector<TestHalf> halves, Effort effort,
                        const Context& context);

/// A model's calibrations in that form, and the reverse.
Tensors calibrations_of(const ModelData& model);
void set_calibrations(ModelData& model, const Tensors& results);

}  // namespace graphkeel

// Answers about dated labels, and about labels on links.
#pragma once

#include "model/answers/answer_table.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// Model::predict_labels(), for a model that has a forecast.
AnswerTable forecast_answers(const ModelData& model, const LabelQuery& query);

}  // namespace graphkeel

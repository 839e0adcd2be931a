#pragma once

#include "labels/label_reasons.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// Throws InputError unless the model has classes.
void require_labels(const ModelData& model);

/// For each of `nodes`, the probability of each label, or a quantity's value, low and high.
/// Fails if there are no labels, or on a NaN, which no ranking would list.
Matrix label_answers(const ModelData& model, std::span<const Id> nodes);

/// Keeps those of every node, which requests about a few then read.
void prepare_labels(const ModelData& model);

bool can_explain_labels(const ModelData& model);
LabelReasons label_reasons(const ModelData& model, std::span<const Pair> answers, Index count);

}  // namespace graphkeel

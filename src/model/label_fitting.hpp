// The end of a fit that has labels: their second stage, and the scores of the whole.
#pragma once

#include "core/effort.hpp"
#include "graph/split.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

/// How an earlier model weighed the two stages, for a fit whose own labels are too few to say.
Tensors stage_weights_of(const ModelData& model);

/// The first stage's answers about the labels that are held back from it, as tensors that a
/// checkpoint can hold.
Tensors held_label_answers(const Predictor& predictor, const ValidationSet& held,
                           const Context& context);

struct LabelFitPlan {
  bool second_stage;
  std::uint64_t seed;
  Index spare_bytes;
  Effort effort = Effort::normal;
};

/// `known` also has the `val` labels of a split. `results` has what the two above gave, and
/// gets the scores: "score/labels", "cases/labels" and "labels/...".
void finish_labels(ModelData& model, const GraphData& known, const LabelFitPlan& plan,
                   Tensors& results, const Context& context);

}  // namespace graphkeel

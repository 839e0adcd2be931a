// The end of a fit that has labels: their head, and the scores of the whole.
#pragma once

#include "core/effort.hpp"
#include "graph/hold_out.hpp"
#include "model/fit_scores.hpp"

namespace graphkeel {

/// How well an earlier model's first stage did, for a fit whose unseen labels are too few to say.
Tensors stage_weights_of(const ModelData& model);

/// The first stage's answers about the labels that are held back from it, as tensors that a
/// checkpoint can hold.
Tensors held_label_answers(const FittedPredictor& predictor, const ValidationSet& held,
                           const Context& context);

struct LabelFitPlan {
  bool second_stage;
  std::uint64_t seed;
  Index spare_bytes;
  Effort effort = Effort::normal;
  bool network = true;
};

/// `known` also has the `val` labels of a split. `snapshots` has what the two above gave.
void finish_labels(ModelData& model, const GraphData& known, const LabelFitPlan& plan,
                   const Tensors& snapshots, FitScores& scores, const Context& context);

/// For each node, whether the fit knew its label. The model's graph lacks those of `val` nodes.
Array<bool> known_labels(const ModelData& model);

}  // namespace graphkeel

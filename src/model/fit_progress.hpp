// A fit after its training, as a checkpoint holds it and as one rank hands it to the others.
#pragma once

#include "model/run_record.hpp"

namespace graphkeel {

/// What a fit has finished. Checkpoints hold the numbers.
enum class FitStage : std::uint8_t { training = 1, links = 2, heads = 3 };

struct FitProgress {
  /// Whether a checkpoint is from after training.
  static bool is_in(const Tensors& state);
  /// Takes over the rest of a model that has its graph. Its predictor is not yet open.
  static FitProgress from(const Tensors& state, ModelData model);
  Tensors tensors() const;

  FitStage stage = FitStage::training;
  TrainingRecord record;  ///< with the snapshots that are still needed
  Choice choice;
  ModelData model;
  FitScores scores;
};

}  // namespace graphkeel

#pragma once

#include <array>
#include <optional>

#include "core/effort.hpp"
#include "graph/split.hpp"
#include "learn/training/validation.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

using Points = std::vector<std::array<float, 2>>;

/// How well the nodes are ranked by the rarest label.
struct RareLabelScores {
  std::string label;
  Index cases;
  Index top;
  double auc, average_precision, precision_at_top;
  Points curve;  ///< recall and precision
};

struct QuantityErrors {
  double mean_error;
  Points points;  ///< a sample of true and predicted values
};

/// The MRR of one relation's held-back ends, and that of popularity.
struct RelationScore {
  std::string name;
  Index cases;
  double score, baseline;
};

/// For each task, the score of each untrained baseline by its name.
using BaselineScores = std::map<ScoredTask, std::map<std::string, double>>;

/// What a fit measures on held-back data, for its record.
struct FitScores {
  std::map<ScoredTask, TaskScore> tasks;
  BaselineScores baselines;
  std::map<ScoredTask, double> earlier;  ///< those of the model that it started from
  std::vector<RelationScore> relations;  ///< those with the most cases first
  std::optional<RareLabelScores> rare;
  std::optional<QuantityErrors> quantity;
  std::map<std::string, float> label_blend;  ///< the weight of each member, if any were tried
  Array<float> relation_weights;             ///< in the embedding, if there are several
  bool has_inherited_calibration = false;
};

/// As run.json and checkpoints have them.
struct TaskNames {
  const char* task;
  const char* metric;
};
TaskNames names_of(ScoredTask task);
std::vector<ScoredTask> scored_tasks();

/// Adds the untrained baselines on what the fold hides, which is with_links(). Of its links, they
/// are scored on `halves`.
void score_baselines(const Fold& fold, std::vector<TestHalf> halves, Effort effort,
                     const Context& context, BaselineScores& scores);

// What is measured while training lasts is kept among its snapshots, which a checkpoint holds.

/// The score and the calibration of the attributes, on entries that nothing was tuned on.
Tensors attribute_snapshot(const Predictor& predictor, const LabelledPairs& test,
                           const Context& context);
/// A model's calibrations, for a fit that starts from it.
Tensors calibration_snapshot(const ModelData& model);
/// Gives the model the calibrations among the snapshots, and returns their scores.
FitScores open_snapshots(const Tensors& snapshots, ModelData& model);

}  // namespace graphkeel

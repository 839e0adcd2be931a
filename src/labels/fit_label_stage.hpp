#pragma once

#include <limits>

#include "core/effort.hpp"
#include "labels/label_stage.hpp"

namespace graphkeel {

struct LabelStageConfig {
  static LabelStageConfig at(Effort effort);

  Index max_labels = 200;              ///< each has its own trees and features,
  Index max_node_labels = 60'000'000;  ///< and several floats for every node
  Index min_positives = 3;             ///< for a label to get trees
  Index min_validation_rows = 10;      ///< held-back labels, for them to weigh the two stages
  /// With so few held-out labels, more members mostly add noise, so their blend must lead plain
  /// trees by this many standard errors.
  Index few_validation_rows = 300;
  double lead_with_few = 2;
  double interval_validation_rows =
      400;  ///< the ends of an interval each rest on a twentieth of them
  /// No stage is tried if the first one's loss is below this share of that of the labels' shares.
  double negligible_loss = 0.01;
  /// Where rows x outputs x columns pass this many for each link, the trees would take most of a
  /// fit, and are grown thriftily().
  double max_cells_per_link = 20;
  Index min_thrifty_cells = 2'000'000;
};

/// The fewest labelled nodes that get a second stage, and so the fewest that a quantity needs.
constexpr Index kMinStageLabels = 20;

struct StageWeights {
  float first;
  float second;
  float shares;
};

/// Answers about labelled nodes, made without their labels.
struct HeldAnswers {
  std::vector<Id> nodes;
  Matrix answers;  ///< as LabelStage::answers() has them
};

struct LabelStageInputs {
  const GraphData& graph;  ///< the model's, whose labels may be trained on
  const GraphData& known;  ///< also with the `val` labels of a split, which only choose
  const Predictor& first_stage;
  const HeldAnswers& first_answers;       ///< may be empty; its nodes ascend
  std::optional<StageWeights> inherited;  ///< of an earlier model, for when those are too few
  std::uint64_t seed;
  Index spare_bytes =
      std::numeric_limits<Index>::max();  ///< classes do without a stage that needs more
};

struct FittedLabelStage {
  std::optional<LabelStage> stage;      ///< none where it gains nothing
  std::optional<StageWeights> weights;  ///< of classes, unless nothing was tried
  HeldAnswers held;                     ///< of both stages together; empty without a second
  std::string obstacle = {};            ///< if nothing was tried for a limit, a note that says so
};

FittedLabelStage fit_label_stage(const LabelStageInputs& inputs, const Context& context,
                                 const LabelStageConfig& config = {});

}  // namespace graphkeel

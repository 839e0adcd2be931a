#pragma once

#include <limits>

#include "core/effort.hpp"
#include "labels/label_head.hpp"

namespace graphkeel {

struct LabelHeadConfig {
  static LabelHeadConfig at(Effort effort);

  /// An output with features and boosted trees of its own costs time, and several floats for every
  /// node. Past these budgets only the commonest have them, and the more there are, the fewer.
  Index max_featured = 200;
  Index max_node_outputs = 60'000'000;
  double interval_tune_rows = 400;  ///< the ends of an interval each rest on a twentieth of them
  /// No member is tried if the first stage removes this share of the loss, on so many held nodes.
  double sufficient_gain = 0.99;
  Index sufficient_rows = 300;
  /// On a large graph, members make every answer wait for their features. So they are kept only if
  /// they remove this share of the first stage's loss.
  double min_gain = 0.01;
  /// Where rows x outputs x columns pass this many for each link, or in all, the trees would take
  /// most of a fit, and are thrifty.
  double max_cells_per_link = 20;
  double max_cells = 60'000'000;
  Index min_thrifty_cells = 2'000'000;
};

/// The fewest labelled nodes that members are trained on, and so the fewest that a quantity needs.
constexpr Index kMinMemberLabels = 20;

/// Labelled nodes that the first stage never trained on, in random order, with its answers.
struct FirstStageAnswers {
  Array<Id> nodes;
  ConstView answers = {};     ///< nodes x labels
  ConstView components = {};  ///< FittedPredictor::label_components(), if it has any
  ConstView cold = {};        ///< FittedPredictor::cold_label_probabilities(), if it has any
};

struct LabelHeadInputs {
  const GraphData& graph;  ///< the model's, whose labels may be trained on
  const GraphData& known;  ///< also with the `val` labels of a split, which only tune
  const Predictor& first_stage;
  FirstStageAnswers held;  ///< may be empty; it is for a quantity
  /// Of an earlier model, for linked and for cold nodes. They stand in if those are too few.
  std::optional<FirstStageFit> inherited;
  std::optional<FirstStageFit> cold_inherited;
  bool with_members;  ///< a quantity always has them
  std::uint64_t seed;
  Index spare_bytes = std::numeric_limits<Index>::max();  ///< classes make do with them
  bool with_network = true;                               ///< among the members
};

/// Answers about labelled nodes that no fitted weight and no choice has seen the labels of.
struct HeldAnswers {
  /// For each node, its log odds of a label, in a form that can be ranked.
  Array<float> ranking_scores(Id label) const;
  /// A row for each node, as LabelHead::answers() has them.
  Matrix answers() const;

  Array<Id> nodes;
  CrossFit parts = {};
  std::vector<Matrix> views = {};  ///< each one's answers, whose first rows are for `nodes`
};

struct FittedLabelHead {
  LabelHead head;
  HeldAnswers held;
  bool tried_members = false;
  std::string obstacle = {};  ///< if they were not tried for a limit, a note that says so
};

/// The held nodes are hidden from every member and feature, so they can tune the stack and, by
/// CrossFit, be reported too. The members that it keeps are then trained on them.
FittedLabelHead fit_label_head(const LabelHeadInputs& inputs, const Context& context,
                               const LabelHeadConfig& config = {});

}  // namespace graphkeel

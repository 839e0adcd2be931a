// The data that a fit hides from itself at first, to decide when to stop and to calibrate.
#pragma once

#include <map>
#include <string>

#include "graph/splits.hpp"
#include "train/predictor.hpp"

namespace graphkeel {

/// Any part is empty when the graph has too little of its kind.
struct ValidationSet {
  std::vector<Id> link_rows;  // those that are hidden
  LabelledPairs links;
  LabelledPairs attributes;
  HeldLabels labels;

  bool empty() const { return links.empty() && attributes.empty() && labels.nodes.empty(); }
};

/// Kinds of held-back data that are never trained on. Evaluation reserves the kind that it tests,
/// so that its figures compare with published ones. The `val` labels of a split always are.
struct Reserve {
  bool links = false;
  bool attributes = false;
  LabelledPairs given_links = {};  // if any, they validate, and no link is taken from the graph
};

/// A graph to train on, and what is hidden from it.
struct Stage {
  GraphPtr graph;
  ValidationSet held;
};

/// Training sees `first` until validation ends, and then `last`.
struct Stages {
  Stage first;
  Stage last;
};

Stages plan_stages(const GraphPtr& graph, const Reserve& reserve, std::uint64_t seed);
/// Both stages hold back only the `val` labels of a split.
Stages plan_one_stage(const GraphPtr& graph);

using Scores = std::map<std::string, double>;

double link_auc(const Predictor& predictor, const LabelledPairs& cases, const Context& context);

double held_label_accuracy(ConstView probabilities, const Stage& stage);

/// "links" and "attributes" are AUCs, and "labels" is an accuracy.
Scores validation_scores(const Predictor& predictor, const Stage& stage, const Context& context);

}  // namespace graphkeel

// The data that a fit hides from itself at first, to decide when to stop and to calibrate.
#pragma once

#include <map>
#include <string>

#include "graph/splits.hpp"
#include "train/predictor.hpp"

namespace graphkeel {

/// Any part is empty when the graph has too little of its kind.
struct Holdback {
  Cases links;
  Cases attributes;
  HeldLabels labels;

  bool empty() const { return links.empty() && attributes.empty() && labels.nodes.empty(); }
};

/// Kinds of held-back data that are never trained on. Evaluation reserves the kind that it tests,
/// so that its figures compare with published ones. The `val` labels of a split always are.
struct Reserve {
  bool links = false;
  bool attributes = false;
};

/// A graph to train on, and what is hidden from it.
struct Stage {
  GraphPtr graph;
  Holdback held;
};

/// Training sees `first` until validation ends, and then `last`.
struct Stages {
  Stage first;
  Stage last;
};

Stages plan_stages(const GraphPtr& graph, Reserve reserve, std::uint64_t seed);

using Scores = std::map<std::string, double>;

/// "links" and "attributes" are AUCs, and "labels" is an accuracy.
Scores validate(const Predictor& predictor, const Stage& stage, const Context& context);

}  // namespace graphkeel

// Scores on held-back data.
#pragma once

#include <map>
#include <string>

#include "graph/split.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

using Scores = std::map<std::string, double>;

double link_auc(const Predictor& predictor, const LabelledPairs& cases, const Context& context);

double held_label_accuracy(ConstView probabilities, const Fold& fold);

/// "links" and "attributes" are AUCs, and "labels" is an accuracy.
Scores validation_scores(const Predictor& predictor, const Fold& fold, const Context& context);

}  // namespace graphkeel

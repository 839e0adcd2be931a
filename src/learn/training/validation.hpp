// Scores on held-back data.
#pragma once

#include <map>
#include <string>

#include "graph/hold_out.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

using Scores = std::map<std::string, double>;

/// What a fit reports a score of.
enum class ScoredTask : std::uint8_t {
  links,         ///< the AUC
  typed_links,   ///< the filtered MRR, with several relations
  lists,         ///< the NDCG of each node's new links
  repeat_lists,  ///< that of lists in which known links count too
  attributes,    ///< the AUC
  labels,        ///< the accuracy, or a quantity's R²
};

struct TaskScore {
  Index cases = 0;
  double value = 0;
};

double link_auc(const LinkPredictor& predictor, const LabelledPairs& cases, const Context& context);

double held_label_accuracy(ConstView probabilities, const Fold& fold);

}  // namespace graphkeel

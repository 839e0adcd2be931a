// The scores that a fit reports on the links that it held back.
#pragma once

#include <map>
#include <string>

#include "graph/split.hpp"
#include "links/rerank/list_metrics.hpp"

namespace graphkeel {

struct TaskScore {
  Index cases = 0;
  double value = 0;
};

/// A node that hiding leaves without links must have lost one, which gives that link away. So each
/// such hidden link gets a non-link of the same node.
Fold with_matched_negatives(Fold fold);

/// Each TestHalf is scored by a predictor that was not tuned on it, and the scores are averaged.
class LinkTest {
 public:
  /// The fold must outlive it.
  LinkTest(const Fold& fold, std::vector<TestHalf> halves);

  /// What answers for one half: a predictor, and its scores of all the fold's links and non-links.
  struct Entrant {
    const Predictor* predictor;  ///< null has no lists scored
    std::span<const float> positives;
    std::span<const float> negatives;
  };

  /// By task. "links" is an AUC. Where links have a source or a time, "lists" is the NDCG of each
  /// node's new links, and "repeat_lists" that of lists in which known links count too.
  /// @param entrants  one for each half, or one for all
  std::map<std::string, TaskScore> scores(std::span<const Entrant> entrants,
                                          const Context& context) const;

 private:
  const Fold& fold_;
  std::vector<TestHalf> halves_;
  std::map<std::string, ListTest> lists_;
};

}  // namespace graphkeel

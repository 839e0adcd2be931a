// The scores that a fit reports on the links that it held back.
#pragma once

#include <map>
#include <string>

#include "graph/split.hpp"
#include "learn/training/validation.hpp"
#include "links/list_metrics.hpp"

namespace graphkeel {

/// Each TestHalf is scored by a predictor that was not tuned on it, and the scores are averaged.
class LinkTest {
 public:
  /// The fold is with_links(), and must outlive it.
  LinkTest(const Fold& fold, std::vector<TestHalf> halves);

  /// What answers for one half: a predictor, and its scores of all the fold's links and non-links.
  struct Entrant {
    const LinkPredictor* predictor;  ///< null has no lists scored
    std::span<const float> positives;
    std::span<const float> negatives;
  };

  /// `links`, and where links have a source or a time, `lists` and `repeat_lists`.
  /// @param entrants  one for each half, or one for all
  std::map<ScoredTask, TaskScore> scores(std::span<const Entrant> entrants,
                                         const Context& context) const;

 private:
  const Fold& fold_;
  std::vector<TestHalf> halves_;
  std::map<ScoredTask, ListTest> lists_;
};

}  // namespace graphkeel

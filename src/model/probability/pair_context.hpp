#pragma once

#include <span>
#include <vector>

#include "model/link_search.hpp"

namespace graphkeel {

/// A pair's score beside its ends' degrees and levels. A node's level is the mean of its ten best
/// scores for links that it lacks: a node misses only so many links, so where many pairs score
/// well, each is less likely.
class PairContext {
 public:
  struct Feature {
    const char* name;  ///< model files hold it
    float prior;       ///< its usual weight in the log odds
  };
  static constexpr Feature kFeatures[] = {{"score", 1},
                                          {"score_above_knee", -0.4F},
                                          {"lower_level", -0.3F},
                                          {"higher_level", -0.15F},
                                          {"lower_degree", 0.2F},
                                          {"higher_degree", 0.2F},
                                          {"degree_product", 0},
                                          {"unlinked", 1},
                                          {"unlinked_score", 0.2F}};
  static constexpr Index kBestScores = 10;

  /// The predictor must outlive it.
  PairContext(const Predictor& predictor, const Context& context);

  const Predictor& predictor() const { return predictor_; }
  const Context& context() const { return context_; }
  const Csr& known() const { return known_; }

  /// Spares a search for a node whose kBestScores best links are at hand. Calls for different nodes
  /// may overlap.
  void offer(Id node, const Ranking& best);

  /// pairs x kFeatures. Above `knee`, more of a score may say less.
  Matrix features(std::span<const ScoredPair> pairs, float knee);

 private:
  const Predictor& predictor_;
  Context context_;
  Csr known_;
  std::vector<float> levels_;  // NaN until it is found
};

}  // namespace graphkeel

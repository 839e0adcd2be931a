#pragma once

#include <vector>

#include "core/effort.hpp"
#include "learn/search/candidates.hpp"
#include "links/probability/pair_context.hpp"

namespace graphkeel {

/// Some sources are each scored against every node.
struct NegativeSampleConfig {
  static NegativeSampleConfig at(Effort effort);

  Index max_sources = 4000;
  /// A reranker's cost for a source grows with the links. It gets as many as keep their product
  /// to this, within these bounds; or `max_sources` of events, which need no levels.
  Index max_reranked_work = 50'000'000;
  Index min_reranked_sources = 800;
  Index max_reranked_sources = 2000;
  Index min_sources = 300;
  Index max_scores = 25'000'000;
  CandidateSampling candidates = {};
};

/// A sample of the unlinked pairs that stands for all, with the detail among the best.
struct NegativeSample {
  NegativeSample(PairContext& model, float threshold, const NegativeSampleConfig& config = {});

  Matrix features;  ///< as PairContext gives them
  std::vector<double> weight;
};

/// The ranks among all pairs, by a value of those in a survey. It must have one at least.
class RankTable {
 public:
  RankTable(std::span<const float> values, std::span<const double> weight);

  /// The pairs that the best `count` samples stand for.
  double pairs_in_best(Index count) const;
  double total() const { return samples_.back().rank; }

  float value_at(double rank) const;
  /// The pairs whose value is at least this.
  double rank_of(float value) const;

 private:
  struct Sample {
    float value;
    double rank;
  };
  std::vector<Sample> samples_;
};

}  // namespace graphkeel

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

/// A weighted sample of the unlinked pairs, with most of it among the best.
struct NegativeSample {
  NegativeSample(PairContext& model, const NegativeSampleConfig& config = {});

  Array<ScoredPair> pairs;
  Array<double> weights;
};

/// For each source, a weighted sample of the `allowed` nodes that it is not known to link to, by
/// the scores of the first stage. It scores every node.
std::vector<Array<SampledCandidate>> sample_targets(PairContext& model, std::span<const Id> sources,
                                                    const Allowed& allowed,
                                                    const CandidateSampling& config = {});

}  // namespace graphkeel

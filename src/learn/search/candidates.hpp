// The nodes that a source could yet link to.
#pragma once

#include <span>

#include "core/patched_rows.hpp"
#include "core/random.hpp"
#include "graph/graph_data.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {

/// Marks as kExcluded, among the scores of `source` against every node, those that it cannot link
/// to and those in its row of `known`.
void exclude_known(const GraphData& graph, PatchedRows known, Id source, std::span<float> scores);

struct SampledCandidate {
  Id id;
  float score;
  double weight;  ///< 1 / the chance of being sampled
};

struct CandidateSampling {
  Index hardest = 60;   ///< the best scores are all taken
  Index per_band = 30;  ///< then this many of each tenfold band of ranks, and of the rest
};

/// A weighted sample of the candidates that are not excluded. It overwrites `scores`.
///
/// Uniform draws alone would miss the thousands that are fairly hard in a large graph, and a fit
/// would then turn against whatever makes the hardest ones hard.
Array<SampledCandidate> sample_candidates(std::span<float> scores, Random random,
                                          const CandidateSampling& config = {});

}  // namespace graphkeel

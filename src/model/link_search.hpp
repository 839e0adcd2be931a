#pragma once

#include "search/best_pairs.hpp"
#include "train/predictor.hpp"

namespace graphkeel {

struct LinkSearchConfig {
  float popularity = 1;
  Index max_exact_pairs = kMaxExactPairs;  ///< a larger search reranks a shortlist
  Index shortlist = 50;                    ///< from each proposer, beside twice what is asked for
  Index max_hub_degree = 1000;  ///< a larger shared neighbour says almost nothing, at great cost
  IvfConfig index = {};
};

/// For each source, the `count` best links that are not in `known`, an adjacency matrix. The
/// shortlist is what an index of the predictor's factors finds, and the strongest two-hop
/// neighbours.
std::vector<Ranking> search_links(const Predictor& predictor, const Csr& known,
                                  std::span<const Id> sources, Index count, const Allowed& allowed,
                                  const LinkSearchConfig& config, const Context& context);

}  // namespace graphkeel

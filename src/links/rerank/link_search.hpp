#pragma once

#include "learn/search/best_pairs.hpp"
#include "learn/training/predictor.hpp"

namespace graphkeel {

struct LinkSearchConfig {
  float popularity = 1;
  Index max_exact_pairs = kMaxExactPairs;  ///< a larger search reranks a shortlist
  Index shortlist = 50;                    ///< from each proposer, beside twice what is asked for
  Index max_hub_degree = 1000;  ///< a larger shared neighbour says almost nothing, at great cost
  IvfConfig index = {};
  LinkEnd role = LinkEnd::source;  ///< of the nodes that ask
  bool index_alone = false;        ///< a large search returns what the index finds, as it scores it
};

/// For each source, the `count` best links that are not in its row of `known`. A Reranker makes its
/// own shortlist. For other predictors it is what an index of their factors finds and, if they
/// read paths, the strongest two-hop neighbours and the neighbours that are not `known`.
std::vector<Ranking> search_links(const Predictor& predictor, const Csr& known,
                                  std::span<const Id> sources, Index count, const Allowed& allowed,
                                  const LinkSearchConfig& config, const Context& context);

}  // namespace graphkeel

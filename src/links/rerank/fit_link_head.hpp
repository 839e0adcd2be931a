// keel's head for plain links: the scorer, the ranking network and their blend.
#pragma once

#include <optional>

#include "core/settings.hpp"
#include "graph/hold_out.hpp"
#include "learn/training/predictor.hpp"
#include "links/rerank/fit_link_scorer.hpp"
#include "links/rerank/reranker.hpp"

namespace graphkeel {

/// A head as it was tuned on some of a fold's hidden links.
struct TunedLinkHead {
  Tensors tensors;    ///< what it adds to a model
  PairScorer scorer;  ///< on the fold's graph
  // Its scores of all the fold's hidden links and non-links.
  Array<float> positives = {};
  Array<float> negatives = {};
};

/// What a fit on later events can keep of a reranker.
struct KeptNetwork {
  /// Empty unless the network never saw what `fold` hides, and did see most of the rest.
  static std::optional<KeptNetwork> of(const Tensors& reranker, const Fold& fold,
                                       const Settings& settings);

  Tensors network;
  double time;                ///< of the last event that it trained on
  bool leans_on_first_stage;  ///< whether its blend did
};

struct LinkHeadPlan {
  const Fold& fold;          ///< with_links()
  GraphPtr pairs;            ///< the pair_view() of its graph
  const Tensors& embedding;  ///< keel's model, which has not seen what the fold hides
  const Settings& settings;
  bool reranks;                       ///< false fits the scorer alone
  bool scores;                        ///< whether `positives` and `negatives` are wanted
  const KeptNetwork* kept = nullptr;  ///< if any, no network is trained
};

/// One head for each of `tunings`. They share all features and the network, so more cost little.
/// The first is the one to keep. The embedding trained on the network's folds, so it enters only
/// the blend.
std::vector<TunedLinkHead> fit_link_heads(const LinkHeadPlan& plan,
                                          std::span<const LinkFilter> tunings,
                                          const Context& context);

/// A reranker's tensors for a graph of which nothing was held back: the blend keeps its prior.
Tensors untuned_reranker(const GraphPtr& graph, const Settings& settings, const Context& context);

}  // namespace graphkeel

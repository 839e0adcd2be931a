// The link job of a fit: its head, its scores and its probabilities.
#pragma once

#include "core/effort.hpp"
#include "core/settings.hpp"
#include "graph/hold_out.hpp"
#include "links/relations/fit_relation_head.hpp"
#include "links/rerank/fit_link_head.hpp"
#include "model/fit_scores.hpp"

namespace graphkeel {

struct LinkFitPlan {
  const Fold& fold;  ///< it hides some links, and is with_links()
  GraphPtr seen;     ///< its graph, as the method was given it
  Tensors snapshot;  ///< the method's model while they were hidden
  const Settings& settings;
  bool has_head;  ///< whether that is keel's, which a scorer completes
  bool reranks;
  bool record;  ///< whether to score and calibrate
  const KeptNetwork* kept = nullptr;
};

/// Gives the model the tensors and the calibrations of its PairLinkHead.
void fit_links(const LinkFitPlan& plan, ModelData& model, FitScores& scores,
               const Context& context);

/// Moves the link rate to the scores of the shipped model, where that is worth a second sample.
void move_link_rate(ModelData& model, const HoldOut& folds, Effort effort, const Context& context);

/// Gives the model the head of a graph with several relations.
void add_relation_head(const FittedRelations& fitted, ModelData& model, FitScores& scores);

}  // namespace graphkeel

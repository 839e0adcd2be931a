// The link job of a fit: its head, its scores and its probabilities.
#pragma once

#include "core/effort.hpp"
#include "core/settings.hpp"
#include "graph/split.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

struct LinkFitPlan {
  const Fold& fold;  ///< it hides some links
  GraphPtr seen;     ///< its graph, as the method was given it
  Tensors snapshot;  ///< the method's model while they were hidden
  const Settings& settings;
  bool has_head;  ///< whether that is keel's, which a scorer completes
  bool reranks;
  bool record;  ///< whether to score and calibrate
};

/// Puts the head's tensors into `model`, and its scores and calibrations into `results`.
void fit_links(const LinkFitPlan& plan, Tensors& model, Tensors& results, const Context& context);

/// Moves the link rate to the scores of the shipped model, where that is worth a second sample.
void move_link_rate(ModelData& model, const Split& split, Effort effort, const Context& context);

/// The head of a graph with several relations. `results` gets its scores.
void add_relation_stage(ModelData& model, const Settings& settings, Tensors& results,
                        const Context& context);

}  // namespace graphkeel

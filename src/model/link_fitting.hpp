// What a fit adds to a method's answers about links: the reranker or the relations' own stage, and
// the measured probabilities.
#pragma once

#include "core/effort.hpp"
#include "core/settings.hpp"
#include "graph/split.hpp"
#include "links/rerank/fit_reranker.hpp"
#include "model/model_data.hpp"

namespace graphkeel {

FittedReranker reranker_for(const Stage& stage, const Predictor& first_stage,
                            const Settings& settings, const Context& context);

/// What is fitted when a stage ends: the reranker, if `reranks`, and the calibrations, if `record`.
Tensors fit_last_parts(const Predictor& tuned, const Stage& stage, const Settings& settings,
                       bool reranks, bool record, const Context& context);

/// Moves the link rate to the scores of the shipped model, where that is worth a second survey.
void move_link_rate(ModelData& model, const Stages& stages, Effort effort, const Context& context);

/// `results` gets the stage's scores.
void add_relation_stage(ModelData& model, const Settings& settings, Tensors& results,
                        const Context& context);

}  // namespace graphkeel

#pragma once

#include "graphkeel/model.hpp"
#include "model/answers/request.hpp"

namespace graphkeel {

/// Scores the loops among the answers to `pairs`. With `include_known`, a list takes the loop of
/// each node that it is about, where that beats one of its answers.
void add_self_loops(const ModelData& model, const Request& request, Array<ScoredTriple>& answers);

/// Replaces the chances of the loops among the answers.
void set_loop_probabilities(const ModelData& model, std::span<const ScoredTriple> answers,
                            std::span<double> chances);

}  // namespace graphkeel

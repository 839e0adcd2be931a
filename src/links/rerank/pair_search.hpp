#pragma once

#include "links/features/history_features.hpp"
#include "links/stack/step_search.hpp"

namespace graphkeel {

/// The StepSearch of a graph with one relation. `first_stage` proposes too, unless it is null. All
/// must outlive it.
SearchMaker pair_searches(const HistoryFeatures& features, const LinkPredictor* first_stage,
                          const Context& context);

/// How many answers a first stage proposes, unless more are asked for.
constexpr Index kEmbeddedProposals = 40;

/// For each anchor, the `count` nodes that the first stage ranks highest, roughly, of those that
/// are not its neighbours in `graph`.
std::vector<Ranking> embedded_proposals(const LinkPredictor& first_stage, const GraphView& graph,
                                        std::span<const Id> anchors, Index count,
                                        const Allowed& allowed, const Context& context,
                                        LinkSearchConfig config = {});

}  // namespace graphkeel

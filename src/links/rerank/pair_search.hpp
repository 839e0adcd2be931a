#pragma once

#include "links/features/history_features.hpp"
#include "links/rerank/ranking_member.hpp"
#include "links/stack/step_search.hpp"

namespace graphkeel {

/// The vectors that propose candidates. Either may be null.
struct EmbeddedProposers {
  /// How many answers they propose, unless more are asked for.
  static constexpr Index kUsualCount = 40;

  /// For each anchor, about the `count` nodes that each ranks highest, of those that are not its
  /// neighbours in `graph`. It is empty if both are null.
  std::vector<Ranking> propose(const GraphView& graph, std::span<const Id> anchors, LinkEnd role,
                               Index count, const Allowed& allowed, const Context& context,
                               LinkSearchConfig config = {}) const;

  const LinkPredictor* first_stage = nullptr;
  const RankingMember* ranking = nullptr;
};

/// The StepSearch of a graph with one relation. All must outlive it.
SearchMaker pair_searches(const HistoryFeatures& features, EmbeddedProposers proposers,
                          const Context& context);

}  // namespace graphkeel

// How likely a link is with a node that has had no event yet.
#pragma once

#include "graph/hold_out.hpp"
#include "links/rerank/reranker.hpp"

namespace graphkeel {

/// Whether enough of the fold's hidden links have a newcomer to learn from.
bool hides_links_of_newcomers(const Fold& fold);

/// The offsets of a LinkBlend for a newcomer as the source and as the target. A newcomer has
/// neither events nor attributes, so no member has learned from one. With the offsets, such pairs
/// score on average as other pairs do that get links as often. They are empty if the fold's window
/// shows no newcomer. `reranker` is of the fold's graph, and has offsets of 0.
Array<float> newcomer_offsets(const Fold& fold, const Reranker& reranker, const Context& context);

}  // namespace graphkeel

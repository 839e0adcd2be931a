// Retrieval: the few nodes that are worth scoring in full.
#pragma once

#include "links/candidates/candidate_pool.hpp"
#include "links/features/history_features.hpp"

namespace graphkeel {

class TypedWalks;

/// A few queries of one step, and what is known that could propose answers to them.
struct CandidateRequest {
  const CandidatePool& pool;
  std::span<const Id> anchors;
  Index count;  ///< of each shortlist, and the most that a source need propose
  /// Of the graph. With several relations, it is that of the step's own, or null.
  const HistoryFeatures* history;
  std::span<const Ranking> embedded = {};  ///< the embedding's best for each anchor; may be empty
  // With several relations, where there is one anchor.
  const TypedWalks* typed_walks = nullptr;
  const CandidatePool* history_pool = nullptr;  ///< `pool`, in the graph of `history`
};

/// Takes an anchor's position and a list of accepted nodes, the best first. Scores are not read.
using Proposer = std::function<void(Index, const Ranking&)>;

/// A cheap scorer. It proposes any number of lists for each anchor, whatever the other anchors are.
/// Any thread may call it, with at most Ease::kBlock anchors.
using CandidateSource = void (*)(const CandidateRequest& request, const Proposer& propose);

/// For each anchor, the nodes that the sources propose most, by reciprocal rank fusion.
std::vector<Array<Id>> shortlists(const CandidateRequest& request, const Context& context);
/// The same for a request with one anchor, on this thread.
Array<Id> shortlist(const CandidateRequest& request);

/// The links of each anchor's list, one list after another, and each with its source first.
Array<Pair> listed_pairs(std::span<const Id> anchors, std::span<const Array<Id>> lists,
                         LinkEnd role);

}  // namespace graphkeel

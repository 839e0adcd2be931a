#include "links/candidates/shortlist.hpp"

#include <algorithm>

#include "core/sparse_sums.hpp"
#include "links/features/ease.hpp"

namespace graphkeel {

void propose_by_walks(const CandidateRequest&, const Proposer&);
void propose_by_ease(const CandidateRequest&, const Proposer&);
void propose_by_transitions(const CandidateRequest&, const Proposer&);
void propose_contacts(const CandidateRequest&, const Proposer&);
void propose_embedded(const CandidateRequest&, const Proposer&);
void propose_by_typed_walks(const CandidateRequest&, const Proposer&);
void propose_popular(const CandidateRequest&, const Proposer&);
void propose_by_relation(const CandidateRequest&, const Proposer&);

namespace {

/// The weight of a source's votes on each kind of graph. It is not asked where that is 0.
struct CandidateRow {
  CandidateSource source;
  float untimed = 0;
  float timed = 0;
  float typed = 0;  // with several relations
};

constexpr CandidateRow kCandidateSources[] = {
    {.source = propose_by_walks, .untimed = 1, .timed = 1},
    {.source = propose_by_ease, .untimed = 1, .timed = 1},
    {.source = propose_by_transitions, .timed = 2},
    {.source = propose_contacts, .untimed = 2, .timed = 2},
    {.source = propose_embedded, .untimed = 1, .timed = 1, .typed = 2},
    {.source = propose_by_typed_walks, .typed = 1},
    {.source = propose_popular, .untimed = 0.3F, .timed = 1, .typed = 0.3F},
    {.source = propose_by_relation, .typed = 4},
};

/// The `size` nodes whose votes have the highest sums.
Array<Id> most_voted(const Ranking& votes, Index size) {
  thread_local SparseSums<float> totals;
  totals.reset(votes.empty() ? 0 : 1 + std::ranges::max(votes, {}, &Scored::id).id);
  for (const Scored& vote : votes) totals[vote.id] += vote.score;
  TopK all(std::ssize(totals.touched()));  // so that no tie depends on the order of the votes
  for (Id id : totals.touched()) all.offer(id, totals.of(id));
  Array<Id> list = ids_of(std::move(all).ranking());
  list.resize(std::min(size, std::ssize(list)));
  return list;
}

/// Fills a list for each anchor. A node gets weight / (20 + its rank) from each list that has it.
void fuse(const CandidateRequest& request, std::span<Array<Id>> lists) {
  constexpr float kRankOffset = 20;
  std::vector<Ranking> votes(lists.size());
  for (const auto& [source, untimed, timed, typed] : kCandidateSources) {
    const float weight = request.typed_walks != nullptr
                             ? typed
                             : (request.history->graph().timed() ? timed : untimed);
    if (weight == 0) continue;
    source(request, [&](Index anchor, const Ranking& proposed) {
      float rank = kRankOffset;
      for (const Scored& each : proposed) votes[anchor].push_back({each.id, weight / rank++});
    });
  }
  for (std::size_t i = 0; i < lists.size(); ++i) lists[i] = most_voted(votes[i], request.count);
}

}  // namespace

std::vector<Array<Id>> shortlists(const CandidateRequest& request, const Context& context) {
  std::vector<Array<Id>> lists(request.anchors.size());
  context.for_chunks(std::ssize(lists), Ease::kBlock, [&](Index first, Index last) {
    CandidateRequest block = request;
    block.anchors = request.anchors.subspan(first, last - first);
    if (!request.embedded.empty()) block.embedded = request.embedded.subspan(first, last - first);
    fuse(block, std::span(lists).subspan(first, last - first));
  });
  return lists;
}

Array<Id> shortlist(const CandidateRequest& request) {
  Array<Id> list;
  fuse(request, {&list, 1});
  return list;
}

Array<Pair> listed_pairs(std::span<const Id> anchors, std::span<const Array<Id>> lists,
                         LinkEnd role) {
  Array<Pair> pairs;
  for (std::size_t i = 0; i < lists.size(); ++i) {
    for (Id other : lists[i])
      pairs.push_back(role == LinkEnd::source ? Pair{anchors[i], other} : Pair{other, anchors[i]});
  }
  return pairs;
}

}  // namespace graphkeel

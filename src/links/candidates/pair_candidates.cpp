// The candidate sources that know nothing of relations.
#include "core/permutation.hpp"
#include "graph/names.hpp"
#include "links/candidates/shortlist.hpp"
#include "links/features/ease.hpp"
#include "links/features/walks.hpp"

namespace graphkeel {

/// A list by walks of three links, and one by walks of two.
void propose_by_walks(const CandidateRequest& request, const Proposer& propose) {
  for (Index i = 0; i < std::ssize(request.anchors); ++i) {
    const Id anchor = request.anchors[i];
    for (const Ranking& walked : request.history->walks().propose(
             request.history->history(), anchor, request.pool.role_of(anchor), request.count,
             request.pool.accepted_by(anchor)))
      propose(i, walked);
  }
}

void propose_by_ease(const CandidateRequest& request, const Proposer& propose) {
  const Ease* ease = request.history->ease();
  if (ease == nullptr) return;
  const CandidatePool& pool = request.pool;
  const std::span<const Id> anchors = request.anchors;
  const GraphView& graph = request.history->graph();
  const Index nodes = graph.base().size();
  thread_local std::vector<float> room;
  room.resize(anchors.size() * nodes);
  for (const LinkEnd role : {LinkEnd::source, LinkEnd::target}) {
    Array<Id> places = all_ids(std::ssize(anchors));
    std::erase_if(places, [&](Id k) {
      return pool.role_of(anchors[k]) != role || pool.of(anchors[k]).empty();
    });
    const View scores{room.data(), std::ssize(places), nodes};
    const Index old = std::stable_partition(places.begin(), places.end(),
                                            [&](Id k) { return !graph.is_guest(anchors[k]); }) -
                      places.begin();
    ease->scores_of(picked(anchors, std::span(places).first(old)), role, scores.slice(0, old));
    for (Index k = old; k < scores.rows; ++k)
      ease->scores_of_guest(graph, anchors[places[k]], role, scores.row(k));
    for (Index k = 0; k < scores.rows; ++k) {
      const Id anchor = anchors[places[k]];
      const auto accepts = pool.accepted_by(anchor);
      TopK best(request.count, 0);
      for (Id other : pool.of(anchor)) {
        const float score = scores(k, other);
        if (best.would_keep(score) && accepts(other)) best.offer(other, score);
      }
      propose(places[k], std::move(best).ranking());
    }
  }
}

void propose_by_transitions(const CandidateRequest& request, const Proposer& propose) {
  const Transitions* transitions = request.history->transitions();
  for (Index i = 0; i < std::ssize(request.anchors) && transitions != nullptr; ++i) {
    const Id anchor = request.anchors[i];
    if (request.pool.role_of(anchor) == LinkEnd::source)
      propose(i, transitions->propose(request.history->graph(), anchor, request.count,
                                      request.pool.accepted_by(anchor)));
  }
}

/// The anchor's latest or heaviest neighbours, for replies and repeats.
void propose_contacts(const CandidateRequest& request, const Proposer& propose) {
  const LinkHistory& history = request.history->history();
  for (Index i = 0; i < std::ssize(request.anchors); ++i) {
    const Id anchor = request.anchors[i];
    const auto accepts = request.pool.accepted_by(anchor);
    TopK best(request.count);
    for (Id other : history.neighbours().row(anchor)) {
      if (!accepts(other)) continue;
      const auto [out, in] = history.between({anchor, other});
      best.offer(other,
                 history.graph().timed() ? out.events_16 + in.events_16 : out.weight + in.weight);
    }
    propose(i, std::move(best).ranking());
  }
}

void propose_embedded(const CandidateRequest& request, const Proposer& propose) {
  for (Index i = 0; i < std::ssize(request.embedded); ++i) {
    const auto accepts = request.pool.accepted_by(request.anchors[i]);
    Ranking near = request.embedded[i];
    std::erase_if(near, [&](Scored each) { return !accepts(each.id); });
    propose(i, near);
  }
}

void propose_popular(const CandidateRequest& request, const Proposer& propose) {
  for (Index i = 0; i < std::ssize(request.anchors); ++i) {
    const auto accepts = request.pool.accepted_by(request.anchors[i]);
    Ranking popular;
    for (Id other : request.pool.of(request.anchors[i])) {
      if (std::ssize(popular) == request.count) break;
      if (accepts(other)) popular.push_back({other, 0});
    }
    propose(i, popular);
  }
}

}  // namespace graphkeel

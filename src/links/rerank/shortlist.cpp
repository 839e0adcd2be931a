#include "links/rerank/shortlist.hpp"

#include <algorithm>

#include "core/permutation.hpp"

namespace graphkeel {

Retriever::Retriever(const HistoryFeatures& features, const Eligibility& rule)
    : features_(features), graph_(features.graph()), rule_(rule) {
  for (const LinkEnd role : {LinkEnd::source, LinkEnd::target}) {
    if (role != rule.role && !graph_.bipartite()) continue;
    const bool forward = role == LinkEnd::source;
    Ranking nodes;
    for (Id node = 0; node < graph_.size(); ++node) {
      if (!rule.allowed.empty() && rule.allowed[node] == 0) continue;
      if (graph_.bipartite() && graph_.side_of(node) != (forward ? 1 : 0)) continue;
      const BothWays& own = features.history().of(node);
      const Tally& tally = forward ? own.in : own.out;
      nodes.push_back({node, graph_.timed() ? tally.recent : tally.links});
    }
    std::ranges::sort(nodes, ranks_before);
    for (const Scored& node : nodes) pools_[static_cast<int>(role)].push_back(node.id);
  }
}

LinkEnd Retriever::role_of(Id anchor) const {
  if (!graph_.bipartite()) return rule_.role;
  return graph_.side_of(anchor) == 0 ? LinkEnd::source : LinkEnd::target;
}

std::span<const Id> Retriever::pool_of(Id anchor) const {
  return pools_[static_cast<int>(role_of(anchor))];
}

bool Retriever::accepts(Id anchor, Id other) const {
  return (rule_.allowed.empty() || rule_.allowed[other] != 0) && graph_.may_link(anchor, other) &&
         !rule_.known.has({anchor, other});
}

std::vector<Ranking> Retriever::by_ease(std::span<const Id> anchors, Index size) const {
  std::vector<Ranking> found(anchors.size());
  if (!features_.ease()) return found;
  thread_local std::vector<float> room;
  room.resize(anchors.size() * graph_.size());
  for (const LinkEnd role : {LinkEnd::source, LinkEnd::target}) {
    std::vector<Id> places = all_ids(std::ssize(anchors));
    std::erase_if(places,
                  [&](Id k) { return role_of(anchors[k]) != role || pool_of(anchors[k]).empty(); });
    const View scores{room.data(), std::ssize(places), graph_.size()};
    features_.ease()->scores_of(picked(anchors, places), role, scores);
    for (Index k = 0; k < scores.rows; ++k) {
      const Id anchor = anchors[places[k]];
      TopK best(size, 0);
      for (Id other : pool_of(anchor)) {
        const float score = scores(k, other);
        if (best.would_keep(score) && accepts(anchor, other)) best.offer(other, score);
      }
      found[places[k]] = std::move(best).ranking();
    }
  }
  return found;
}

Ranking Retriever::contacts(Id anchor, Index size) const {
  const LinkHistory& history = features_.history();
  TopK best(size);
  for (Id other : history.neighbours().row(anchor)) {
    if (!accepts(anchor, other)) continue;
    const auto [out, in] = history.between({anchor, other});
    best.offer(other, graph_.timed() ? out.events_16 + in.events_16 : out.weight + in.weight);
  }
  return std::move(best).ranking();
}

std::vector<std::vector<Id>> Retriever::shortlists(std::span<const Id> anchors, Index size,
                                                   std::span<const Ranking> embedded,
                                                   const Context& context) const {
  std::vector<std::vector<Id>> lists(anchors.size());
  context.for_chunks(std::ssize(anchors), Ease::kBlock, [&](Index first, Index last) {
    const std::vector<Ranking> eased = by_ease(anchors.subspan(first, last - first), size);
    for (Index i = first; i < last; ++i) {
      if (pool_of(anchors[i]).empty()) continue;
      lists[i] =
          fused(anchors[i], size, eased[i - first], embedded.empty() ? Ranking() : embedded[i]);
    }
  });
  return lists;
}

std::vector<Id> Retriever::shortlist(Id anchor, Index size) const {
  return fused(anchor, size, by_ease({&anchor, 1}, size)[0], {});
}

std::vector<Id> Retriever::fused(Id anchor, Index size, const Ranking& eased, Ranking near) const {
  RankFusion votes;
  const auto accepted = [&](Id other) { return accepts(anchor, other); };
  for (const Ranking& walked : features_.walks().propose(anchor, role_of(anchor), size, accepted))
    votes.add(walked, 1);
  votes.add(eased, 1);
  votes.add(contacts(anchor, size), 2);
  std::erase_if(near, [&](Scored each) { return !accepted(each.id); });
  votes.add(near, 1);
  Ranking popular;
  for (Id other : pool_of(anchor)) {
    if (std::ssize(popular) == size) break;
    if (accepted(other)) popular.push_back({other, 0});
  }
  votes.add(popular, graph_.timed() ? 1 : 0.3F);
  return std::move(votes).best(size);
}

std::vector<SampledCandidate> Retriever::sample(Id anchor, std::span<const Id> shortlist,
                                                Random& random,
                                                const ShortlistSampling& config) const {
  return sample_shortlist(
      shortlist, pool_of(anchor), [&](Id node) { return accepts(anchor, node); }, random, config);
}

}  // namespace graphkeel

#include "rerank/shortlist.hpp"

#include <algorithm>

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

Ranking Retriever::by_ease(Id anchor, Index size) const {
  if (!features_.ease()) return {};
  std::vector<float> scores(graph_.size());
  features_.ease()->scores_of(anchor, role_of(anchor), scores);
  TopK best(size);
  for (Id other : pool_of(anchor)) {
    const float score = scores[other];
    if (score > 0 && best.would_keep(score) && accepts(anchor, other)) best.offer(other, score);
  }
  return std::move(best).ranking();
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

std::vector<Id> Retriever::shortlist(Id anchor, Index size, const Ranking& embedded) const {
  RankFusion votes;
  const auto accepted = [&](Id other) { return accepts(anchor, other); };
  for (const Ranking& walked : features_.walks().propose(anchor, role_of(anchor), size, accepted))
    votes.add(walked, 1);
  votes.add(by_ease(anchor, size), 1);
  votes.add(contacts(anchor, size), 2);
  Ranking near = embedded;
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

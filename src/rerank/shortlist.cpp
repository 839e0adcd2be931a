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
  constexpr float kRankOffset = 20;
  Ranking votes;
  const auto add = [&](const Ranking& proposed, float weight) {
    float rank = kRankOffset;
    for (const Scored& each : proposed) votes.push_back({each.id, weight / rank++});
  };
  const auto accepted = [&](Id other) { return accepts(anchor, other); };
  for (const Ranking& walked : features_.walks().propose(anchor, role_of(anchor), size, accepted))
    add(walked, 1);
  add(by_ease(anchor, size), 1);
  add(contacts(anchor, size), 2);
  Ranking near = embedded;
  std::erase_if(near, [&](Scored each) { return !accepted(each.id); });
  add(near, 1);
  Ranking popular;
  for (Id other : pool_of(anchor)) {
    if (std::ssize(popular) == size) break;
    if (accepted(other)) popular.push_back({other, 0});
  }
  add(popular, graph_.timed() ? 1 : 0.3F);

  std::ranges::stable_sort(votes, {}, &Scored::id);
  TopK best(size);
  for (auto next = votes.begin(); next != votes.end();) {
    Scored total = *next;
    while (++next != votes.end() && next->id == total.id) total.score += next->score;
    best.offer(total.id, total.score);
  }
  std::vector<Id> list;
  for (const Scored& each : std::move(best).ranking()) list.push_back(each.id);
  return list;
}

std::vector<SampledCandidate> Retriever::sample(Id anchor, std::span<const Id> shortlist,
                                                Random& random,
                                                const ShortlistSampling& config) const {
  std::vector<SampledCandidate> chosen;
  // One from each of `count` even stretches.
  const auto draw = [&](std::span<const Id> nodes, Index count, const auto& wanted) {
    const Index size = std::ssize(nodes);
    count = std::min(count, size);
    for (Index k = 0; k < count; ++k) {
      const Index first = k * size / count;
      const Index length = (k + 1) * size / count - first;
      const Id node = nodes[first + random.below(length)];
      if (wanted(node)) chosen.push_back({node, 0, static_cast<double>(length)});
    }
  };
  const Index head = std::min(config.hardest, std::ssize(shortlist));
  const auto any = [](Id) { return true; };
  draw(shortlist.first(head), head, any);
  draw(shortlist.subspan(head), config.of_rest, any);
  const std::span<const Id> pool = pool_of(anchor);
  for (Index first = 0, end = 300; first < std::ssize(pool); first = end, end *= 10) {
    if (2 * end > std::ssize(pool)) end = std::ssize(pool);
    draw(
        pool.subspan(first, end - first), config.per_band * (end == std::ssize(pool) ? 2 : 1),
        [&](Id node) { return accepts(anchor, node) && std::ranges::count(shortlist, node) == 0; });
  }
  return chosen;
}

}  // namespace graphkeel

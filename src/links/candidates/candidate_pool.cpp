#include "links/candidates/candidate_pool.hpp"

#include <algorithm>

namespace graphkeel {

CandidatePool::CandidatePool(const LinkHistory& history, const Eligibility& rule)
    : CandidatePool(history, rule.role, rule.allowed,
                    [known = rule.known](Id anchor) { return known.row(anchor); }) {}

CandidatePool::CandidatePool(const LinkHistory& history, LinkEnd role, const Allowed& allowed,
                             KnownAnswers known)
    : graph_(history.graph()), role_(role), allowed_(allowed), known_(std::move(known)) {
  for (const LinkEnd each : {LinkEnd::source, LinkEnd::target}) {
    if (each != role && !graph_.bipartite()) continue;
    const Array<Id>& all = history.by_popularity(each);
    SharedArray<Id>& own = nodes_[static_cast<int>(each)];
    own = {nullptr, all};
    // Where nearly all are allowed, passing over the others costs less than a list without them.
    if (allowed.empty() || 16 * std::ranges::count(allowed, 0) < std::ssize(all)) continue;
    Array<Id> some;
    std::ranges::copy_if(all, std::back_inserter(some),
                         [&](Id node) { return allowed[node] != 0; });
    own = std::move(some);
  }
}

CandidatePool::CandidatePool(const GraphData& graph, LinkEnd role, const Allowed& allowed,
                             KnownAnswers known, Array<Id> nodes)
    : graph_(graph), role_(role), allowed_(allowed), known_(std::move(known)) {
  nodes_[static_cast<int>(role)] = std::move(nodes);
}

LinkEnd CandidatePool::role_of(Id anchor) const {
  if (!graph_.bipartite()) return role_;
  return graph_.side_of(anchor) == 0 ? LinkEnd::source : LinkEnd::target;
}

Array<SampledCandidate> CandidatePool::sample(Id anchor, std::span<const Id> shortlist,
                                              Random& random,
                                              const ShortlistSampling& config) const {
  const std::span<const Id> pool = of(anchor);
  const auto accepts = accepted_by(anchor);
  Array<SampledCandidate> chosen;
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
  for (Index first = 0, end = 300; first < std::ssize(pool); first = end, end *= 10) {
    if (2 * end > std::ssize(pool)) end = std::ssize(pool);
    draw(pool.subspan(first, end - first), config.per_band * (end == std::ssize(pool) ? 2 : 1),
         [&](Id node) { return accepts(node) && std::ranges::count(shortlist, node) == 0; });
  }
  return chosen;
}

}  // namespace graphkeel

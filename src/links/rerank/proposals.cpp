#include "links/rerank/proposals.hpp"

#include <algorithm>

#include "core/sparse_sums.hpp"

namespace graphkeel {

void RankFusion::add(const Ranking& proposed, float weight) {
  constexpr float kRankOffset = 20;
  float rank = kRankOffset;
  for (const Scored& each : proposed) votes_.push_back({each.id, weight / rank++});
}

std::vector<Id> RankFusion::best(Index size) && {
  thread_local SparseSums<float> totals;
  totals.reset(votes_.empty() ? 0 : 1 + std::ranges::max(votes_, {}, &Scored::id).id);
  for (const Scored& vote : votes_) totals[vote.id] += vote.score;
  Ranking best;
  for (Id id : totals.touched()) best.push_back({id, totals.of(id)});
  std::ranges::sort(best, ranks_before);
  best.resize(std::min(size, std::ssize(best)));
  std::vector<Id> list;
  for (const Scored& each : best) list.push_back(each.id);
  return list;
}

std::vector<SampledCandidate> sample_shortlist(std::span<const Id> shortlist,
                                               std::span<const Id> pool,
                                               const std::function<bool(Id)>& accepts,
                                               Random& random, const ShortlistSampling& config) {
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
  for (Index first = 0, end = 300; first < std::ssize(pool); first = end, end *= 10) {
    if (2 * end > std::ssize(pool)) end = std::ssize(pool);
    draw(pool.subspan(first, end - first), config.per_band * (end == std::ssize(pool) ? 2 : 1),
         [&](Id node) { return accepts(node) && std::ranges::count(shortlist, node) == 0; });
  }
  return chosen;
}

}  // namespace graphkeel

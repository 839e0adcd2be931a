#include "rerank/proposals.hpp"

#include <algorithm>

namespace graphkeel {

void RankFusion::add(const Ranking& proposed, float weight) {
  constexpr float kRankOffset = 20;
  float rank = kRankOffset;
  for (const Scored& each : proposed) votes_.push_back({each.id, weight / rank++});
}

std::vector<Id> RankFusion::best(Index size) && {
  std::ranges::stable_sort(votes_, {}, &Scored::id);
  TopK best(size);
  for (auto next = votes_.begin(); next != votes_.end();) {
    Scored total = *next;
    while (++next != votes_.end() && next->id == total.id) total.score += next->score;
    best.offer(total.id, total.score);
  }
  std::vector<Id> list;
  for (const Scored& each : std::move(best).ranking()) list.push_back(each.id);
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

#include "links/features/link_history.hpp"

#include <algorithm>
#include <atomic>
#include <cmath>

#include "core/permutation.hpp"
#include "learn/search/neighbours.hpp"

namespace graphkeel {
namespace {

float quantile_of(Array<float>& values, double share) {
  const auto at = values.begin() + static_cast<Index>(share * static_cast<double>(values.size()));
  std::ranges::nth_element(values, at);
  return *at;
}

/// Tiny decays are raised to 1e-6, as their powers would be denormal numbers, which are slow.
void add_event(float age, Tally& tally) {
  const auto to_the_fourth = [](float x) { return std::max(x * x * (x * x), 1e-6F); };
  const float decay_4 = std::exp2(-4 * age);
  const float decay_16 = to_the_fourth(decay_4);
  const float decay_64 = to_the_fourth(decay_16);
  tally.events += 1;
  tally.events_4 += decay_4;
  tally.events_16 += decay_16;
  tally.events_64 += decay_64;
  tally.events_256 += to_the_fourth(decay_64);
  tally.recent = tally.events_16 / tally.events;
  tally.last = std::max(tally.last, 2 / (age + 1e-3F));
  tally.first = std::max(tally.first, 100 * age);
}

}  // namespace

void Tally::operator+=(const Tally& more) {
  for (const auto field :
       {&Tally::links, &Tally::weight, &Tally::high, &Tally::low, &Tally::recent, &Tally::events,
        &Tally::events_4, &Tally::events_16, &Tally::events_64, &Tally::events_256})
    this->*field += more.*field;
  last = std::max(last, more.last);
  first = std::max(first, more.first);
}

LinkHistory::LinkHistory(const GraphView& graph)
    : graph_(graph), neighbours_(graph.neighbours()), ages_(graph.ages()), nodes_(graph.size()) {
  if (!graph.links.weights.empty() && graph.link_count() > 0) {
    Array<float> weights = picked(graph.links.weights, graph.link_rows());
    median_weight_ = quantile_of(weights, 0.5);
    low_weight_ = quantile_of(weights, 0.15);
    for (float& weight : weights) weight = std::abs(weight);
    typical_weight_ = quantile_of(weights, 0.5);
  }
  for_pairs([&](Pair pair, const BothWays& rows) {
    nodes_[pair.first].out += rows.out;
    nodes_[pair.first].in += rows.in;
    nodes_[pair.second].out += rows.in;
    nodes_[pair.second].in += rows.out;
  });
}

LinkHistory::LinkHistory(const LinkHistory& base, const GraphView& laid)
    : graph_(laid),
      base_(&base),
      neighbours_(laid.neighbour_rows()),
      ages_(base.ages_),
      median_weight_(base.median_weight_),
      low_weight_(base.low_weight_),
      typical_weight_(base.typical_weight_) {
  for (Id guest : laid.overlay()->neighbours.numbers) {
    BothWays& sums = nodes_.emplace_back();
    for (Id other : neighbours_.row(guest)) {
      const auto [out, in] = between({guest, other});
      sums.out += out;
      sums.in += in;
    }
  }
}

std::uint64_t LinkHistory::next_serial() {
  static std::atomic<std::uint64_t> last = 0;
  return ++last;
}

BothWays LinkHistory::tally(Id node, const LinkTable& links, Index first_row,
                            Index last_row) const {
  constexpr float kHeaviest = 1e9F;
  const std::span<const float> ages = &links == &graph_.links ? ages_ : graph_.overlay()->ages;
  const bool oriented = graph_.oriented();
  BothWays both;
  for (Index row = first_row; row < last_row; ++row) {
    if (!graph_.shows(row)) continue;
    Tally& way = !oriented || graph_.as_given(links.ends[row]).first == node ? both.out : both.in;
    const float weight = links.weight(row);
    way.links = 1;
    way.weight += std::clamp(weight / typical_weight_, 0.0F, kHeaviest);
    way.high += weight > median_weight_ ? 1 : 0;
    way.low += weight < low_weight_ ? 1 : 0;
    if (!ages.empty()) add_event(ages[row], way);
  }
  if (!oriented) both.in = both.out;
  return both;
}

BothWays LinkHistory::between(Pair nodes) const {
  const bool turns = base_ != nullptr && graph_.is_guest(nodes.second);
  if (!neighbours_.has(turns ? reversed(nodes) : nodes)) return {};
  const LinkTable& links = graph_.links_of(nodes);
  const auto [first, last] = links.rows_between(nodes);
  return tally(nodes.first, links, first, last);
}

const Array<Id>& LinkHistory::by_popularity(LinkEnd role) const {
  if (base_ != nullptr) return base_->by_popularity(role);
  return by_popularity_[static_cast<int>(role)].get([&] {
    const bool forward = role == LinkEnd::source;
    Ranking ranked;
    for (Id node = 0; node < graph_.size(); ++node) {
      if (graph_.bipartite() && graph_.side_of(node) != (forward ? 1 : 0)) continue;
      const Tally& tally = forward ? nodes_[node].in : nodes_[node].out;
      ranked.push_back({node, graph_.timed() ? tally.recent : tally.links});
    }
    std::ranges::sort(ranked, ranks_before);
    Array<Id> nodes(ranked.size());
    std::ranges::transform(ranked, nodes.begin(), &Scored::id);
    return nodes;
  });
}

void LinkHistory::for_pairs(const std::function<void(Pair, const BothWays&)>& visit) const {
  const LinkTable& links = graph_.links;
  for (Index first = 0, last = 0; first < links.size(); first = last) {
    const Pair pair = links.pair(first);
    while (last < links.size() && links.pair(last) == pair) ++last;
    const BothWays both = tally(pair.first, links, first, last);
    if (both.out.links + both.in.links > 0) visit(pair, both);
  }
}

}  // namespace graphkeel

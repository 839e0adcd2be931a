#include "links/features/link_history.hpp"

#include <algorithm>
#include <cmath>

#include "core/permutation.hpp"

namespace graphkeel {
namespace {

float quantile_of(std::vector<float>& values, double share) {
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
    std::vector<float> weights = picked(graph.links.weights, graph.link_rows());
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

BothWays LinkHistory::tally(Id node, Index first_row, Index last_row) const {
  constexpr float kHeaviest = 1e9F;
  const LinkTable& links = graph_.links;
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
    if (!ages_.empty()) add_event(ages_[row], way);
  }
  if (!oriented) both.in = both.out;
  return both;
}

BothWays LinkHistory::between(Pair nodes) const {
  if (!neighbours_.has(nodes)) return {};
  const auto [first, last] = graph_.links.rows_between(nodes);
  return tally(nodes.first, first, last);
}

void LinkHistory::for_pairs(const std::function<void(Pair, const BothWays&)>& visit) const {
  const LinkTable& links = graph_.links;
  for (Index first = 0, last = 0; first < links.size(); first = last) {
    const Pair pair = links.pair(first);
    while (last < links.size() && links.pair(last) == pair) ++last;
    const BothWays both = tally(pair.first, first, last);
    if (both.out.links + both.in.links > 0) visit(pair, both);
  }
}

}  // namespace graphkeel

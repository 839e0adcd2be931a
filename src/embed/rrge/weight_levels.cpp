#include "embed/rrge/weight_levels.hpp"

#include <algorithm>
#include <cmath>

namespace graphkeel {
namespace {

void keep_distinct(Array<float>& sorted) {
  sorted.erase(std::unique(sorted.begin(), sorted.end()), sorted.end());
}

/// Each sign gets bins in proportion to its links, and at least one.
Array<float> quantiles_by_sign(std::span<const float> sorted, Index bins) {
  const auto negatives = std::ranges::lower_bound(sorted, 0.0F) - sorted.begin();
  Array<float> values;
  for (const auto part : {sorted.first(negatives), sorted.subspan(negatives)}) {
    const Index count = std::max<Index>(1, bins * std::ssize(part) / std::ssize(sorted));
    for (Index k = 0; k < count && !part.empty(); ++k)
      values.push_back(part[(2 * k + 1) * part.size() / (2 * count)]);
  }
  keep_distinct(values);
  return values;
}

}  // namespace

WeightLevels::WeightLevels(const GraphData& graph, Index bins) {
  Array<float> sorted = graph.links.weights.empty() ? Array{1.0F} : graph.links.weights.copy();
  std::ranges::sort(sorted);
  values = sorted;
  keep_distinct(values);
  if (count() > bins) values = quantiles_by_sign(sorted, bins);
  zero = static_cast<Id>(std::ranges::lower_bound(values, 0.0F) - values.begin());
  values.insert(values.begin() + zero, 0);
  const auto furthest = static_cast<float>(std::max<Index>({zero, count() - 1 - zero, 2}));
  for (Id level = 0; level < count(); ++level)
    positions.push_back(2 * static_cast<float>(level - zero) / furthest);
}

Id WeightLevels::level_of(float weight) const {
  if (weight == 0) return zero;
  const auto distance = [&](float value) {
    return std::tuple(value == 0, (value < 0) != (weight < 0), std::abs(double{value} - weight));
  };
  return static_cast<Id>(std::ranges::min_element(values, {}, distance) - values.begin());
}

Array<Id> WeightLevels::of_links(const GraphData& graph) const {
  Array<Id> levels(graph.links.size(), level_of(1));
  std::ranges::transform(graph.links.weights, levels.begin(),
                         [&](float weight) { return level_of(weight); });
  return levels;
}

Array<float> WeightLevels::shares(const GraphData& graph, double pairs) const {
  Array<double> counts(count());
  for (Id level : of_links(graph)) ++counts[level];
  counts[zero] = pairs - static_cast<double>(graph.link_count());
  for (double& each : counts) each /= pairs;
  return {counts.begin(), counts.end()};
}

Tensors WeightLevels::tensors(const GraphData& graph, float centre) const {
  Array<float> factors;
  for (float position : positions) factors.push_back(LevelFactors::at(position - centre));
  Tensors saved;
  const auto set_without_zero = [&](const char* name, Array<float> each) {
    each.erase(each.begin() + zero);
    saved.set(name, std::move(each));
  };
  set_without_zero("values", values);
  set_without_zero("shares", shares(graph, static_cast<double>(graph.link_count())));
  set_without_zero("factors", factors);
  return saved;
}

RatioSums::RatioSums(Backend& backend, const WeightLevels& levels, Array<float> shares, float gamma)
    : backend_(backend),
      shares_(std::move(shares)),
      gamma_(gamma),
      positions_(backend, levels.positions),
      factors_(backend, levels.count()),
      d_factors_(backend, levels.count()) {}

void RatioSums::set_centre(const float* centre) {
  backend_.for_items(positions_.size(),
                     LevelFactors{positions_.data(), centre, factors_.data(), d_factors_.data()});
}

void RatioSums::add(const PairCells& cells, const Id* levels, const Id* permuted, SumTargets sums) {
  const auto add_sum = [&](float sign, float share, const Id* each, Id mask, Index first) {
    backend_.for_cells(cells.scores,
                       RatioLoss{{gamma_},
                                 cells,
                                 sign,
                                 share / 2,
                                 each,
                                 mask,
                                 factors_.data() + first,
                                 d_factors_.data() + first},
                       sums);
  };
  add_sum(1, 1, levels, ~0, 0);
  if (permuted != nullptr) add_sum(-1, 1, permuted, ~0, 0);
  for (Index level = 0; permuted == nullptr && level < std::ssize(shares_); ++level) {
    if (shares_[level] > 0) add_sum(-1, shares_[level], levels, 0, level);
  }
}

}  // namespace graphkeel

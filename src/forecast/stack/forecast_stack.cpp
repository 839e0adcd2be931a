#include "forecast/stack/forecast_stack.hpp"

#include <algorithm>
#include <numeric>

#include "core/errors.hpp"
#include "graph/names.hpp"

namespace graphkeel {

float OutputModel::ridge_prediction(const float* scaled) const {
  return std::inner_product(ridge.begin(), ridge.end() - 1, scaled, ridge.back());
}

float OutputModel::margin(const float* row, const float* scaled) const {
  const float of_ridge = link[0] + link[1] * loss.ridge_input(ridge_prediction(scaled));
  return base + trees_weight * (trees.predict(row) - base) + ridge_weight * (of_ridge - base);
}

ResidualBands::ResidualBands(std::span<const float> margins, std::span<const float> targets) {
  const Index count = std::ssize(margins);
  const Index bands = std::clamp<Index>(count / 200, 1, 12);
  Array<Id> order = all_ids(count);
  std::ranges::stable_sort(order, {}, [&](Id row) { return margins[row]; });
  for (Index band = 0; band < bands; ++band) {
    const std::span rows(order.begin() + band * count / bands,
                         order.begin() + (band + 1) * count / bands);
    Array<float> residuals;
    for (const Id row : rows) residuals.push_back(targets[row] - margins[row]);
    std::ranges::sort(residuals);
    const Index outside = std::max<Index>((std::ssize(rows) + 1) / 20 - 1, 0);
    centres.push_back(margins[rows[rows.size() / 2]]);
    lows.push_back(std::min(residuals[outside], 0.0F));
    highs.push_back(std::max(residuals.end()[-1 - outside], 0.0F));
  }
}

std::array<float, 2> ResidualBands::around(float margin) const {
  if (centres.empty()) return {margin, margin};
  const Index next = std::ranges::upper_bound(centres, margin) - centres.begin();
  const Index below = std::max<Index>(next - 1, 0);
  const Index above = std::min(next, std::ssize(centres) - 1);
  const float share =
      below == above ? 0 : (margin - centres[below]) / (centres[above] - centres[below]);
  return {margin + std::lerp(lows[below], lows[above], share),
          margin + std::lerp(highs[below], highs[above], share)};
}

ForecastStack ForecastStack::from(const Tensors& saved, Index features, Id classes) {
  ForecastStack stack{classes, RootScaling(saved.under("scaling/"), features)};
  for (Id k = 0; k < (classes == 0 ? 2 : classes == 2 ? 1 : classes); ++k) {
    const Tensors own = saved.under(fmt::format("{}/", k));
    const auto blend = own.span<float>("blend", 5);
    stack.outputs.push_back({ForecastLoss(own),
                             blend[0],
                             blend[1],
                             blend[2],
                             Forest(own.under("trees/"), features),
                             own.vector<float>("ridge", features + 1),
                             {blend[3], blend[4]}});
  }
  stack.bands.centres = saved.vector<float>("band_centres");
  stack.bands.lows = saved.vector<float>("band_lows", std::ssize(stack.bands.centres));
  stack.bands.highs = saved.vector<float>("band_highs", std::ssize(stack.bands.centres));
  stack.least = saved.span<float>("least", 1)[0];
  return stack;
}

Tensors ForecastStack::tensors() const {
  Tensors saved;
  saved.merge(scaling.tensors(scaling.width()), "scaling/");
  for (std::size_t k = 0; k < outputs.size(); ++k) {
    const auto& [loss, base, trees_weight, ridge_weight, trees, ridge, link] = outputs[k];
    Tensors own = loss.tensors();
    own.set("blend", Array{base, trees_weight, ridge_weight, link[0], link[1]});
    own.merge(trees.tensors(), "trees/");
    own.set("ridge", ridge);
    saved.merge(own, fmt::format("{}/", k));
  }
  saved.set("band_centres", bands.centres);
  saved.set("band_lows", bands.lows);
  saved.set("band_highs", bands.highs);
  saved.set("least", Array{least});
  return saved;
}

void ForecastStack::write_answer(const float* margins, float* answer) const {
  if (classes == 2) {
    answer[0] = outputs[0].loss.answer_of(-margins[0]);
    answer[1] = outputs[0].loss.answer_of(margins[0]);
    return;
  }
  for (std::size_t k = 0; k < outputs.size(); ++k)
    answer[k] = outputs[k].loss.answer_of(margins[k]);
  if (classes > 0) {
    const float total = std::accumulate(answer, answer + classes, 1e-30F);
    for (Id k = 0; k < classes; ++k) answer[k] /= total;
    return;
  }
  std::ranges::transform(bands.around(margins[kMedian]), answer + kLow,
                         [&](float margin) { return outputs[kMedian].loss.answer_of(margin); });
  for (float& value : std::span(answer, kQuantityColumns)) value = std::max(value, least) + 0.0F;
}

void ForecastStack::answer(const float* row, float* answer) const {
  Array<float> scaled(scaling.width());
  scaling.apply(row, scaled.data());
  Array<float> margins;
  margins.reserve(outputs.size());
  for (const OutputModel& output : outputs) margins.push_back(output.margin(row, scaled.data()));
  write_answer(margins.data(), answer);
}

Array<float> ForecastStack::credits(const float* row, Id label) const {
  const OutputModel& output = outputs[classes == 0 ? Id{kMedian} : classes == 2 ? 0 : label];
  const float sign = classes == 2 && label == 0 ? -1 : 1;
  Array<float> credits(scaling.width());
  scaling.apply(row, credits.data());
  for (std::size_t j = 0; j < credits.size(); ++j)
    credits[j] *= sign * output.ridge_weight * output.link[1] * output.ridge[j];
  output.trees.attribute(
      row, [&](Id j, float change) { credits[j] += sign * output.trees_weight * change; });
  return credits;
}

}  // namespace graphkeel

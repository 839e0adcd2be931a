#include "links/stack/ranking_network.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "device/backend.hpp"

namespace graphkeel {
namespace {

constexpr const char* kInputs = "inputs/";
constexpr const char* kBestFeature = "best_feature";

Array<Id> features_named_in(const Tensors& inputs, RankingNetwork::Table table) {
  Array<Id> features;
  for (const auto& [name, tensor] : inputs.all()) {
    const auto found = std::ranges::find(table, name, &HistoryFeature::name);
    if (found == table.end()) fail("Its link feature '{}' needs a newer graphkeel.", name);
    features.push_back(static_cast<Id>(found - table.begin()));
  }
  std::ranges::sort(features);
  return features;
}

}  // namespace

RankingNetwork::RankingNetwork(Array<Id> chosen, Table all)
    : table(all),
      features(std::move(chosen)),
      gains(chunk_count(std::ssize(features), kLaneCount) * kLaneCount),
      weights(std::ssize(gains), kUnits) {
  constexpr float kUsualGain = 10;
  for (Index k = 0; k < std::ssize(features); ++k) {
    const HistoryFeature& feature = table[features[k]];
    gains[k] = feature.is_count ? 1 : kUsualGain;
    weights(k, 0) = feature.prior;
  }
}

RankingNetwork::RankingNetwork(const Tensors& saved, Table all)
    : RankingNetwork(features_named_in(saved.under(kInputs), all), all) {
  for (Index k = 0; k < std::ssize(features); ++k) {
    const auto row = saved.span<float>(kInputs + table[features[k]].name, 1 + kUnits);
    gains[k] = row[0];
    std::ranges::copy(row.subspan(1), weights.row(k));
    if (saved.has(kBestFeature) && saved.text(kBestFeature) == table[features[k]].name)
      best_feature = static_cast<Id>(k);
  }
  bias = saved.vector<float>("bias", kUnits);
  output = saved.vector<float>("output", kUnits);
}

Tensors RankingNetwork::tensors() const {
  Tensors saved;
  for (Index k = 0; k < std::ssize(features); ++k) {
    Array<float> row(1 + kUnits, gains[k]);
    std::copy_n(weights.row(k), kUnits, row.begin() + 1);
    saved.set(kInputs + table[features[k]].name, std::move(row));
  }
  if (best_feature != kNone) saved.set_text(kBestFeature, table[features[best_feature]].name);
  saved.set("bias", bias);
  saved.set("output", output);
  return saved;
}

RankingNetwork RankingNetwork::best_feature_alone() const {
  if (best_feature == kNone) return RankingNetwork(Array<Id>(), table);
  RankingNetwork alone({features[best_feature]}, table);
  alone.gains[0] = gains[best_feature];
  alone.best_feature = 0;
  return alone;
}

float RankingNetwork::score_of(const float* units, const float* output) {
  Lanes sum{};
  for (Index k = 0; k < kUnits; k += kLaneCount)
    sum += max_lanes(load_lanes(units + k), Lanes{}) * load_lanes(output + k);
  return units[0] + sum_lanes(sum);
}

Array<float> RankingNetwork::scores(View values, const Context& context) const {
  context.for_each(values.rows, 512, [&](Index p) {
    float* row = values.row(p);
    for (Index k = 0; k < values.cols; k += kLaneCount)
      store_lanes(signed_log(load_lanes(row + k) * load_lanes(&gains[k])), row + k);
  });
  Matrix units(values.rows, kUnits);
  make_cpu_backend(context)->gemm(
      {.a = values, .b = weights.view(), .out = units, .bias = bias.data()});
  Array<float> all(values.rows);
  context.for_each(values.rows, 512,
                   [&](Index p) { all[p] = score_of(units.row(p), output.data()); });
  return all;
}

}  // namespace graphkeel

// A small network that turns a pair's features into one score.
#pragma once

#include <bit>
#include <span>

#include "core/context.hpp"
#include "core/lanes.hpp"
#include "core/tensors.hpp"
#include "links/features/history_features.hpp"

namespace graphkeel {

/// About sign(x) log(1 + |x|): the exponent of a float, and a straight line between powers of two.
inline Lanes signed_log(Lanes x) {
  constexpr std::int32_t kOne = 0x3f800000;
  constexpr float kLog2PerUnit = 0.693147181F / (1 << 23);
  const IntLanes bits = std::bit_cast<IntLanes>(x);
  const Lanes above_one = 1 + std::bit_cast<Lanes>(bits & INT32_MAX);
  const Lanes log =
      __builtin_convertvector(std::bit_cast<IntLanes>(above_one) - kOne, Lanes) * kLog2PerUnit;
  return std::bit_cast<Lanes>(std::bit_cast<IntLanes>(log) | (bits & INT32_MIN));
}

/// With h = signed_log(features * gains) weights + bias, the score is
/// h[0] + the sum over k > 0 of output[k] max(h[k], 0).
struct RankingNetwork {
  static constexpr Index kUnits = 32;

  using Table = std::span<const HistoryFeature>;

  /// Linear, with the priors of these features of the table, which must outlive it.
  explicit RankingNetwork(Array<Id> features, Table table = history_feature_table());
  /// Throws InputError for a feature that the table lacks.
  explicit RankingNetwork(const Tensors& saved, Table table = history_feature_table());
  Tensors tensors() const;

  /// With only its best feature, if it has one, and that one's gain.
  RankingNetwork best_feature_alone() const;

  /// The features, padded to whole Lanes.
  Index width() const { return weights.rows(); }

  /// From pairs x width() values, which become signed_log(values * gains).
  Array<float> scores(View values, const Context& context) const;

  /// From a row of h.
  static float score_of(const float* units, const float* output);

  Table table;
  Array<Id> features;
  Array<float> gains;
  Matrix weights;  // width() x kUnits
  Array<float> bias = Array<float>(kUnits);
  Id best_feature = kNone;  ///< the place among `features` of the one that ranks best alone
  Array<float> output = Array<float>(kUnits);  // its first is unused, and 0
};

}  // namespace graphkeel

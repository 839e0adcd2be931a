#include "features/attribute_coding.hpp"

#include <algorithm>
#include <cmath>

namespace graphkeel {

AttributeCoding::AttributeCoding(const Attributes& attributes) {
  const Csr columns = attributes.values->transposed();
  for (Id j = 0; j < attributes.count(); ++j) {
    const auto count = static_cast<double>(columns.count(j));
    double mean = count == 0 ? 1 : 0;
    double variance = 0;
    for (float value : columns.row_values(j)) mean += value / count;
    for (float value : columns.row_values(j)) variance += (value - mean) * (value - mean) / count;
    const double idf = std::log1p(static_cast<double>(columns.cols) / (1 + count));
    mean_.push_back(static_cast<float>(mean));
    spread_.push_back(static_cast<float>(attributes.is_numeric(j) ? std::sqrt(variance) : idf));
  }
}

AttributeCoding::AttributeCoding(const Tensors& saved, Index attribute_count)
    : mean_(saved.vector<float>("mean", attribute_count)),
      spread_(saved.vector<float>("spread", attribute_count)) {}

Tensors AttributeCoding::tensors() const {
  Tensors saved;
  saved.set("mean", mean_);
  saved.set("spread", spread_);
  return saved;
}

float AttributeCoding::standardised(Id attribute, float value) const {
  constexpr double kClip = 5;
  const double away = static_cast<double>(value) - mean_[attribute];
  // A constant column differs from its mean by rounding alone.
  if (spread_[attribute] <= 1e-7F * std::abs(mean_[attribute])) return 0;
  return static_cast<float>(std::clamp(away / spread_[attribute], -kClip, kClip));
}

float AttributeCoding::in_own_units(Id attribute, float standardised) const {
  return mean_[attribute] + spread_[attribute] * standardised;
}

Csr AttributeCoding::flags_and_numbers(const Attributes& attributes) const {
  Csr coded = *attributes.values;
  std::ranges::transform(coded.columns, coded.values, coded.values.begin(), [&](Id j, float value) {
    return attributes.is_numeric(j) ? standardised(j, value) : 1;
  });
  return coded;
}

std::vector<float> numeric_columns(const Attributes& attributes) {
  std::vector<float> numeric(attributes.count());
  for (Id j = 0; j < attributes.count(); ++j) numeric[j] = attributes.is_numeric(j) ? 1 : 0;
  return numeric;
}

Csr AttributeCoding::inputs(const Attributes& attributes, Weighting weighting) const {
  const auto numeric = std::ranges::count(attributes.kinds, AttributeKind::numeric);
  const float numeric_scale = 1 / std::sqrt(static_cast<float>(std::max<Index>(numeric, 1)));
  Csr coded = *attributes.values;
  for (Index i = 0; i < coded.rows(); ++i) {
    double squares = 0;
    for (Index at = coded.offsets[i]; at < coded.offsets[i + 1]; ++at) {
      const Id j = coded.columns[at];
      float& value = coded.values[at];
      if (attributes.is_numeric(j)) {
        value = numeric_scale * standardised(j, value);
        continue;
      }
      // The root keeps one large count from drowning the rest of its row.
      value = std::sqrt(std::abs(value)) / std::sqrt(mean_[j]) *
              (weighting == Weighting::idf ? spread_[j] : 1);
      squares += static_cast<double>(value) * value;
    }
    const auto scale = static_cast<float>(squares > 0 ? 1 / std::sqrt(squares) : 0);
    for (Index at = coded.offsets[i]; at < coded.offsets[i + 1]; ++at) {
      if (!attributes.is_numeric(coded.columns[at])) coded.values[at] *= scale;
    }
  }
  return coded;
}

}  // namespace graphkeel

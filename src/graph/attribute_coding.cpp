#include "graph/attribute_coding.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graphkeel {
namespace {

constexpr std::pair<const char*, float RobustScale::*> kScaleFields[] = {
    {"mean", &RobustScale::mean},
    {"spread", &RobustScale::spread},
    {"knee", &RobustScale::threshold}};

/// The mean of positive counts, without any that is wild beside their median.
float typical_count(Array<float> counts) {
  constexpr float kWild = 100;
  if (counts.empty()) return 1;
  const auto middle = counts.begin() + (std::ssize(counts) - 1) / 2;
  std::ranges::nth_element(counts, middle);
  std::erase_if(counts, [most = kWild * *middle](float count) { return count > most; });
  return static_cast<float>(std::accumulate(counts.begin(), counts.end(), 0.0) /
                            static_cast<double>(counts.size()));
}

/// For each attribute, 0, or from 1 on the number of its column of text.
Array<Id> text_groups(const Attributes& attributes) {
  Names columns;
  Array<Id> groups(attributes.count());
  for (Id j = 0; j < attributes.count(); ++j) {
    if (attributes.is_text(j)) groups[j] = 1 + columns.add(text_column_of(attributes.names[j]));
  }
  return groups;
}

}  // namespace

AttributeCoding::AttributeCoding(const Attributes& attributes) {
  const Csr columns = attributes.values->transposed();
  for (Id j = 0; j < attributes.count(); ++j) {
    Array<float> values(columns.row_values(j).begin(), columns.row_values(j).end());
    const double idf =
        std::log1p(static_cast<double>(columns.cols) / static_cast<double>(1 + columns.count(j)));
    scales_.push_back(attributes.is_numeric(j)
                          ? RobustScale::fit(std::move(values))
                          : RobustScale{typical_count(std::move(values)), static_cast<float>(idf)});
  }
  constexpr Index kMaxRows = 10000;  // enough for a mean and a spread
  const DenseBlock& block = attributes.dense;
  Array<Id> described = all_ids(block.width() > 0 ? columns.cols : 0);
  std::erase_if(described, [&](Id node) { return std::isnan(*block.row(node)); });
  for (Index k = 0; k < block.width(); ++k) {
    Array<float> values;
    for (Index i = 0; i < std::ssize(described);
         i += chunk_count(std::ssize(described), kMaxRows)) {
      if (const float value = block.row(described[i])[k]; !std::isnan(value))
        values.push_back(value);
    }
    scales_[block.attributes[k]] = RobustScale::fit(std::move(values));
  }
}

AttributeCoding::AttributeCoding(const Tensors& saved, Index attribute_count)
    : scales_(attribute_count) {
  for (const auto& [name, field] : kScaleFields) {
    const auto values = saved.span<float>(name, attribute_count);
    for (Index j = 0; j < attribute_count; ++j) scales_[j].*field = values[j];
  }
}

Tensors AttributeCoding::tensors() const {
  Tensors saved;
  for (const auto& [name, field] : kScaleFields) {
    Array<float> values(scales_.size());
    std::ranges::transform(scales_, values.begin(), field);
    saved.set(name, std::move(values));
  }
  return saved;
}

Csr AttributeCoding::flags_and_numbers(const Attributes& attributes) const {
  Csr coded = *attributes.values;
  std::ranges::transform(coded.columns, coded.values, coded.values.begin(), [&](Id j, float value) {
    return attributes.is_numeric(j) ? standardised(j, value) : 1;
  });
  return coded;
}

Array<float> numeric_columns(const Attributes& attributes) {
  Array<float> numeric(attributes.count());
  for (Id j = 0; j < attributes.count(); ++j) numeric[j] = attributes.is_numeric(j) ? 1 : 0;
  return numeric;
}

Csr AttributeCoding::inputs(const Attributes& attributes, const Context& context,
                            Weighting weighting) const {
  const auto numeric =
      std::ranges::count(attributes.kinds, AttributeKind::numeric) - attributes.dense.width();
  const float numeric_scale = 1 / std::sqrt(static_cast<float>(std::max<Index>(numeric, 1)));
  const Array<Id> group = text_groups(attributes);
  const Index groups = group.empty() ? 0 : 1 + *std::ranges::max_element(group);
  Csr coded = *attributes.values;
  const auto code_row = [&](Index i, Array<double>& squares) {
    std::ranges::fill(squares, 0);
    for (Index at = coded.offsets[i]; at < coded.offsets[i + 1]; ++at) {
      const Id j = coded.columns[at];
      float& value = coded.values[at];
      if (attributes.is_numeric(j)) {
        value = numeric_scale * standardised(j, value);
        continue;
      }
      // The root keeps one large count from drowning the rest of its row.
      value = std::sqrt(std::abs(value)) / std::sqrt(scales_[j].mean) *
              (weighting == Weighting::idf ? scales_[j].spread : 1);
      squares[group[j]] += static_cast<double>(value) * value;
    }
    const auto filled = static_cast<double>(std::ssize(squares) - std::ranges::count(squares, 0));
    for (double& each : squares) each = each > 0 ? 1 / std::sqrt(filled * each) : 0;
    for (Index at = coded.offsets[i]; at < coded.offsets[i + 1]; ++at) {
      const Id j = coded.columns[at];
      if (!attributes.is_numeric(j)) coded.values[at] *= static_cast<float>(squares[group[j]]);
    }
  };
  context.for_chunks(coded.rows(), 1024, [&](Index first, Index last) {
    Array<double> squares(groups);
    for (Index i = first; i < last; ++i) code_row(i, squares);
  });
  return coded;
}

CodedAttributes AttributeCoding::coded(const Attributes& attributes, const Context& context,
                                       Weighting weighting) const {
  const DenseBlock& block = attributes.dense;
  CodedAttributes all{inputs(attributes, context, weighting),
                      Matrix(attributes.values->rows(), block.width()), block.attributes};
  const float scale = 1 / std::sqrt(static_cast<float>(std::max<Index>(block.width(), 1)));
  context.for_each(block.width() > 0 ? all.dense.rows() : 0, 256, [&](Index node) {
    for (Index k = 0; k < block.width(); ++k) {
      const float value = block.row(static_cast<Id>(node))[k];
      if (!std::isnan(value)) all.dense(node, k) = scale * standardised(block.attributes[k], value);
    }
  });
  return all;
}

}  // namespace graphkeel

#include "learn/nn/sampled_decoder.hpp"

#include <algorithm>

#include "device/functors/matrix_cells.hpp"

namespace graphkeel {

SampledDecoder::SampledDecoder(Backend& backend, Truth truth, Index max_rows, Index ones,
                               Index zeros)
    : backend_(backend),
      zeros_(zeros),
      ones_in_a_row_(static_cast<float>(std::max<Index>(truth.entries.size(), 1)) /
                     static_cast<float>(truth.entries.rows())),
      any_numeric_(std::ranges::count(truth.numeric, 1) > 0),
      entries_(backend, truth.entries),
      numeric_(backend, truth.entries.cols),
      zero_columns_(backend, truth.zero_columns),
      sources_(truth.sources),
      sides_(backend, truth.sides),
      table_(backend, max_rows, ones + zeros),
      targets_(backend, max_rows * (ones + zeros)),
      all_ones_(backend, Array<float>(max_rows, 1)) {
  numeric_.upload(truth.numeric);
}

void SampledDecoder::add_loss(const Batch& batch, View d_anchors, float* loss) {
  const Index rows = batch.anchors.rows;
  const Slots slots = table_.slots();
  backend_.for_items(rows, DrawTargets{batch.rng,
                                       entries_.view(),
                                       batch.rows,
                                       zeros_,
                                       {zero_columns_.data(), zero_columns_.size(), sources_},
                                       sources_ > 0 ? sides_.data() : nullptr,
                                       batch.row_mass / ones_in_a_row_,
                                       batch.row_mass / static_cast<float>(zeros_),
                                       slots,
                                       targets_.data()});
  const View scores = table_.score(batch.anchors, batch.targets);
  const float* biases = batch.biases.vectors.data;
  if (biases == nullptr && !any_numeric_) {
    backend_.for_cells(scores, SlotLoss{slots.masses, scores}, {loss});
  } else {
    backend_.for_items(
        rows, MixedSlotLoss{slots, biases, numeric_.data(), targets_.data(), scores.data}, {loss});
  }
  if (batch.weight != nullptr) backend_.for_cells(scores, ScaleBy{batch.weight, scores});
  table_.backward(batch.anchors, batch.targets, d_anchors, Write::add);
  if (biases == nullptr) return;
  backend_.scatter(
      {table_.cells(rows), {all_ones_.data(), rows, 1}, batch.biases.gradient, batch.biases.used});
}

}  // namespace graphkeel

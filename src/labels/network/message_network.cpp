#include "labels/network/message_network.hpp"

#include <fmt/format.h>

#include <cmath>

#include "core/errors.hpp"

namespace graphkeel {
namespace {

std::string layer_block(Index layer, std::string_view name) {
  return fmt::format("layers/{}/{}", layer, name);
}
std::string mean_block(Index layer, Index channel) {
  return layer_block(layer, fmt::format("mean_{}", channel));
}

/// That of the inputs is layer -1.
CellDropout dropout_of(Index layer, float rate, CounterRng rng) {
  rng.stream += static_cast<std::uint32_t>(1 + layer);
  return {rng.of("dropout"), rate};
}

DeviceMatrix uploaded(Backend& backend, ConstView host) {
  DeviceMatrix matrix(backend, host.rows, host.cols);
  upload(backend, host, matrix);
  return matrix;
}

}  // namespace

MessageShape MessageShape::of(const Tensors& saved, Index inputs, Index channels, Index outputs) {
  MessageShape shape{inputs, channels, outputs, saved.matrix("first", inputs).cols, 0};
  while (saved.has(layer_block(shape.layers, "own"))) ++shape.layers;
  if (shape.width == 0) fail("Its network has no units.");
  for (const Block& block : shape.blocks()) saved.matrix(block.name, block.rows, block.cols);
  return shape;
}

std::vector<Block> MessageShape::blocks(float decay) const {
  std::vector<Block> all;
  const auto add = [&](std::string name, Index rows, Index cols, Index fan) {
    all.push_back({.name = std::move(name),
                   .rows = rows,
                   .cols = cols,
                   .spread = 1 / std::sqrt(static_cast<float>(fan)),
                   .decay = decay});
  };
  add("first", inputs, width, inputs);
  add("labels", outputs + 1, width, outputs + 1);
  for (Index layer = 0; layer < layers; ++layer) {
    add(layer_block(layer, "own"), width, width, (1 + channels) * width);
    for (Index c = 0; c < channels; ++c)
      add(mean_block(layer, c), width, width, (1 + channels) * width);
    all.push_back({.name = layer_block(layer, "gain"),
                   .rows = 1,
                   .cols = width,
                   .centre = 1,
                   .decay = decay});
    all.push_back({.name = layer_block(layer, "shift"), .rows = 1, .cols = width, .decay = decay});
    all.push_back(
        {.name = layer_block(layer, "moments"), .rows = 2, .cols = width});  // no gradient
  }
  add("last", width, outputs, width * layers);
  all.push_back({.name = "last_bias", .rows = 1, .cols = outputs});
  return all;
}

MessageBatch::MessageBatch(Backend& backend, const MessageGraph& graph, bool trains)
    : inputs(uploaded(backend, graph.inputs)), marked(uploaded(backend, graph.marked)) {
  for (const Csr& mean : graph.means) {
    means.emplace_back(backend, mean);
    if (trains) transposed.emplace_back(backend, mean.transposed());
  }
}

MessageNetwork::MessageNetwork(Backend& backend, Parameters& parameters, const MessageShape& shape,
                               Index max_rows, bool trains)
    : backend_(backend),
      parameters_(parameters),
      shape_(shape),
      moments_(backend, 2 * shape.layers, shape.width),
      spare_(backend, max_rows, shape.width),
      scores_(backend, max_rows, shape.outputs),
      d_state_(backend, trains ? max_rows : 0, shape.width),
      d_sums_(backend, trains ? max_rows : 0, shape.width) {
  for (Index k = 0; k < (trains ? shape.layers + 1 : 1); ++k)
    states_.emplace_back(backend, max_rows, shape.width);
  for (Index k = 0; k < (trains ? shape.layers : 1); ++k)
    sums_.emplace_back(backend, max_rows, shape.width);
}

MessageNetwork::Weights MessageNetwork::weights_of(Index layer, const Buffer<float>& flat) const {
  const auto block = [&](const char* name) {
    return parameters_.view(flat, layer_block(layer, name));
  };
  Weights weights{block("own"), {}, block("gain").data, block("shift").data, block("moments")};
  for (Index c = 0; c < shape_.channels; ++c)
    weights.of_means.push_back(parameters_.view(flat, mean_block(layer, c)));
  return weights;
}

View MessageNetwork::train_forward(const MessageBatch& batch, ConstView shown, float dropout,
                                   const CounterRng& rng) {
  return pass(batch, shown, dropout, &rng);
}

View MessageNetwork::forward(const MessageBatch& batch, ConstView shown) {
  return pass(batch, shown, 0, nullptr);
}

View MessageNetwork::pass(const MessageBatch& batch, ConstView shown, float dropout,
                          const CounterRng* rng) {
  constexpr float kMomentum = 0.3F;
  const bool trains = rng != nullptr;
  const CounterRng draws = trains ? *rng : CounterRng();
  const Index rows = shown.rows;
  const View spare = spare_.slice(0, rows);
  View h = states_[0].slice(0, rows);
  backend_.gemm({batch.inputs, parameters_.value("first"), h});
  if (trains) backend_.for_cells(h, DropCells{dropout_of(-1, dropout, draws), h});
  backend_.gemm({shown, parameters_.value("labels"), h, Write::add});
  for (Index layer = 0; layer < shape_.layers; ++layer) {
    const Weights weights = weights_of(layer, parameters_.values());
    const View u = sums_[trains ? layer : 0].slice(0, rows);
    backend_.gemm({h, weights.own, u});
    for (Index c = 0; c < shape_.channels; ++c) {
      backend_.sparse_product({batch.means[c].view(), h, spare});
      backend_.gemm({spare, weights.of_means[c], u, Write::add});
    }
    const View moments = trains ? moments_.slice(2 * layer, 2) : weights.running_moments;
    if (trains) {
      backend_.zero(moments);
      backend_.add_column_sums(u, moments.row(0));
      backend_.for_cells(u, Squares{u, spare});
      backend_.add_column_sums(spare, moments.row(1));
      backend_.for_row(u.cols, ColumnMoments{static_cast<float>(rows), kMomentum, moments,
                                             weights.running_moments});
    }
    const View next = trains ? states_[layer + 1].slice(0, rows) : h;
    backend_.for_cells(u, AddNormalised{dropout_of(layer, dropout, draws), moments, weights.gain,
                                        weights.shift, u, h, next});
    h = next;
  }
  const View scores = scores_.slice(0, rows);
  backend_.gemm({.a = h,
                 .b = parameters_.value("last"),
                 .out = scores,
                 .bias = parameters_.value("last_bias").data});
  return scores;
}

void MessageNetwork::backward(const MessageBatch& batch, ConstView shown, float dropout,
                              const CounterRng& rng) {
  const Index rows = shown.rows;
  const View spare = spare_.slice(0, rows);
  const View d_scores = scores_.slice(0, rows);
  const View d_h = d_state_.slice(0, rows);
  const View d_u = d_sums_.slice(0, rows);
  backend_.gemm({transpose(states_.back().slice(0, rows)), d_scores, parameters_.gradient("last")});
  backend_.add_column_sums(d_scores, parameters_.gradient("last_bias").data);
  backend_.gemm({d_scores, transpose(parameters_.value("last")), d_h});
  for (Index layer = shape_.layers - 1; layer >= 0; --layer) {
    const Weights weights = weights_of(layer, parameters_.values());
    const Weights d_weights = weights_of(layer, parameters_.gradients());
    const ConstView h = states_[layer].slice(0, rows);
    const ConstView v = sums_[layer].slice(0, rows);
    backend_.for_cells(v, AddNormalisedBackward{dropout_of(layer, dropout, rng), weights.gain,
                                                weights.shift, v, d_h, d_u, spare});
    backend_.add_column_sums(d_u, d_weights.shift);
    backend_.add_column_sums(spare, d_weights.gain);
    backend_.for_cells(v, StandardiseBackward{moments_.slice(2 * layer, 2), weights.gain,
                                              d_weights.gain, d_weights.shift, v, d_u});
    // A mean and its weights commute, so the gradient goes back along the links, and no mean is
    // kept.
    const auto back_through = [&](ConstView d_product, ConstView matrix, View d_matrix) {
      backend_.gemm({transpose(h), d_product, d_matrix});
      backend_.gemm({d_product, transpose(matrix), d_h, Write::add});
    };
    back_through(d_u, weights.own, d_weights.own);
    for (Index c = 0; c < shape_.channels; ++c) {
      backend_.sparse_product({batch.transposed[c].view(), d_u, spare});
      back_through(spare, weights.of_means[c], d_weights.of_means[c]);
    }
  }
  backend_.gemm({transpose(shown), d_h, parameters_.gradient("labels")});
  backend_.for_cells(d_h, DropCells{dropout_of(-1, dropout, rng), d_h});
  backend_.gemm({transpose(batch.inputs), d_h, parameters_.gradient("first")});
}

}  // namespace graphkeel

#include "learn/nn/layers.hpp"

#include "core/errors.hpp"
#include "device/functors/batch_items.hpp"
#include "device/functors/matrix_cells.hpp"

namespace graphkeel {
namespace {

bool rectifies(Activation kind) {
  return kind == Activation::relu || kind == Activation::leaky_relu;
}
float leak_of(Activation kind) { return kind == Activation::relu ? 0 : 0.2F; }
float floor_of(Activation kind) { return kind == Activation::sigmoid ? 0 : -1; }

}  // namespace

void activate(Backend& backend, Activation activation, View z) {
  if (rectifies(activation)) {
    backend.for_cells(z, Relu{leak_of(activation), z});
  } else if (activation != Activation::identity) {
    backend.for_cells(z, Sigmoid{floor_of(activation), z});
  }
}

void activate_backward(Backend& backend, Activation activation, ConstView out, View gradient) {
  if (rectifies(activation)) {
    backend.for_cells(out, ReluBackward{leak_of(activation), out, gradient});
  } else if (activation != Activation::identity) {
    backend.for_cells(out, SigmoidBackward{floor_of(activation), out, gradient});
  }
}

void add_biased(std::vector<Block>& blocks, const Block& weights) {
  blocks.push_back(weights);
  blocks.push_back({.name = weights.name + "_bias",
                    .rows = 1,
                    .cols = weights.cols,
                    .epsilon = weights.epsilon,
                    .col_axis = weights.col_axis});
}

Layer::Layer(Backend& backend, Parameters& parameters, const std::string& name, Index inputs,
             Index max_rows, Activation activation)
    : backend_(backend),
      activation_(activation),
      weights_(parameters.value(name)),
      d_weights_(parameters.gradient(name)),
      out_(backend, weights_.rows == inputs && inputs > 0 ? max_rows : 0, weights_.cols),
      d_out_(backend, out_.rows, weights_.cols) {
  if (parameters.has(name + "_bias")) {
    bias_ = parameters.value(name + "_bias");
    d_bias_ = parameters.gradient(name + "_bias");
  }
  if (weights_.rows != inputs || inputs == 0 || (bias_.data != nullptr && bias_.size() != width()))
    fail("The model's parameter '{}' has the wrong shape.", name);
}

void Layer::back_to_sums() {
  activate_backward(backend_, activation_, output(), grads());
  if (d_bias_.data != nullptr) backend_.add_column_sums(grads(), d_bias_.data);
}

View Dense::forward(ConstView in, bool rectified) {
  in_ = in;
  rectified_ = rectified;
  rows_ = in.rows;
  backend_.gemm(
      {.a = in, .b = weights_, .out = output(), .bias = bias_.data, .rectified = rectified});
  activate(backend_, activation_, output());
  return output();
}

void Dense::backward(View d_in, Write write) {
  back_to_sums();
  Gemm by_input{grads(), transpose(weights_), d_in, write};
  by_input.rectified = rectified_ && activation_ == Activation::relu;
  if (d_in.data != nullptr) backend_.gemm(by_input);
  Gemm by_weights{transpose(in_), grads(), d_weights_, Write::add};
  by_weights.rectified = rectified_;
  backend_.gemm(by_weights);
}

InputLayer::InputLayer(Backend& backend, Parameters& parameters, const std::string& name,
                       const DeviceCsr& inputs, Index max_rows, Activation activation,
                       Index max_entries)
    : Layer(backend, parameters, name, inputs.cols(), max_rows, activation),
      inputs_(inputs.view()),
      max_entries_(max_entries),
      used_(parameters.used(name)),
      expanded_(
          backend,
          used_.list == nullptr && 3 * inputs.size() > inputs.rows() * inputs.cols() ? max_rows : 0,
          inputs.cols()),
      begin_(backend, max_rows),
      end_(backend, max_rows),
      weight_(backend, max_rows) {}

SparseView InputLayer::picked() const {
  return {rows_, begin_.data(), end_.data(), inputs_.columns, inputs_.values};
}

View InputLayer::forward(const Id* rows, Index count, const CounterRng& rng) {
  rows_ = count;
  if (expanded_.rows > 0) {
    const View in = expanded_.slice(0, count);
    backend_.zero(in);
    backend_.for_items(count, ExpandRows{inputs_, rows, in});
    backend_.gemm({.a = in, .b = weights_, .out = output(), .bias = bias_.data});
  } else {
    backend_.for_items(count, PickRows{inputs_, rows, max_entries_, rng, begin_.data(), end_.data(),
                                       weight_.data()});
    backend_.sparse_product({picked(), weights_, output()});
    if (max_entries_ != kWholeRows) backend_.for_items(count, ScaleRows{weight_.data(), output()});
    if (bias_.data != nullptr) backend_.for_cells(output(), AddBias{output(), bias_.data});
  }
  activate(backend_, activation_, output());
  return output();
}

void InputLayer::backward() {
  back_to_sums();
  if (expanded_.rows > 0) {
    backend_.gemm({transpose(expanded_.slice(0, rows_)), grads(), d_weights_, Write::add});
    return;
  }
  if (max_entries_ != kWholeRows) backend_.for_items(rows_, ScaleRows{weight_.data(), grads()});
  backend_.scatter({picked(), grads(), d_weights_, used_});
}

}  // namespace graphkeel

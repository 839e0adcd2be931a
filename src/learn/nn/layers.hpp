// Fully connected layers on batches of rows. A layer keeps its output and room for the gradient by
// it, so a backward pass reads: second.backward(first.grads()); first.backward().
#pragma once

#include <cmath>
#include <limits>

#include "learn/nn/device_csr.hpp"
#include "learn/nn/parameters.hpp"

namespace graphkeel {

enum class Activation : std::uint8_t { identity, relu, leaky_relu, sigmoid, tanh };

void activate(Backend& backend, Activation activation, View z);
void activate_backward(Backend& backend, Activation activation, ConstView out, View gradient);

/// The spread of a uniform start. Glorot's takes inputs + outputs, and He's the inputs alone.
inline float spread_for(Index fan) { return std::sqrt(6 / static_cast<float>(fan)); }

/// Adds `weights`, inputs x outputs, and a bias for them that starts at 0.
void add_biased(std::vector<Block>& blocks, const Block& weights);

class Layer {
 public:
  Index width() const { return weights_.cols; }
  /// Of the last forward pass.
  View output() const { return out_.slice(0, rows_); }
  View grads() const { return d_out_.slice(0, rows_); }

 protected:
  /// It has a bias if the parameters do. Throws InputError if a saved model's shapes disagree.
  Layer(Backend& backend, Parameters& parameters, const std::string& name, Index inputs,
        Index max_rows, Activation activation);
  /// Takes the gradients back through the activation, and adds them to the bias's gradient.
  void back_to_sums();

  Backend& backend_;
  Activation activation_;
  View weights_;
  View d_weights_;
  View bias_;
  View d_bias_;
  DeviceMatrix out_;
  DeviceMatrix d_out_;
  Index rows_ = 0;
};

/// out = activation(in w + b)
class Dense : public Layer {
 public:
  Dense(Backend& backend, Parameters& parameters, const std::string& name, Index inputs,
        Index max_rows, Activation activation)
      : Layer(backend, parameters, name, inputs, max_rows, activation) {}

  /// `in` must last until the backward pass. `rectified` says that a ReLU made it.
  View forward(ConstView in, bool rectified = false);
  /// Leaves out the gradient by the input if `d_in` is empty.
  void backward(View d_in = {}, Write write = Write::replace);

 private:
  ConstView in_;
  bool rectified_ = false;
};

/// The same on chosen rows of a fixed sparse matrix, which must outlive it.
class InputLayer : public Layer {
 public:
  static constexpr Index kWholeRows = std::numeric_limits<Index>::max();

  /// Of a row longer than `max_entries`, each pass takes a random part, scaled up.
  InputLayer(Backend& backend, Parameters& parameters, const std::string& name,
             const DeviceCsr& inputs, Index max_rows, Activation activation,
             Index max_entries = kWholeRows);

  /// kNone is an empty row.
  View forward(const Id* rows, Index count, const CounterRng& rng = {});
  void backward();

 private:
  SparseView picked() const;

  SparseView inputs_;
  Index max_entries_;
  UsedRows used_;
  DeviceMatrix expanded_;  // has rows only if the inputs are dense enough for a dense product
  Buffer<Index> begin_;
  Buffer<Index> end_;
  Buffer<float> weight_;
};

}  // namespace graphkeel

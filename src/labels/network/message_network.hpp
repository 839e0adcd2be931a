// A residual message-passing network that reads some labels and predicts the others.
#pragma once

#include <vector>

#include "device/functors/message_cells.hpp"
#include "labels/network/message_graph.hpp"
#include "learn/nn/device_csr.hpp"
#include "learn/nn/parameters.hpp"

namespace graphkeel {

struct MessageShape {
  /// Throws InputError unless `saved` has the tensors of a network.
  static MessageShape of(const Tensors& saved, Index inputs, Index channels, Index outputs);
  std::vector<Block> blocks(float decay = 0) const;

  Index inputs;
  Index channels;
  Index outputs;
  Index width;
  Index layers;
};

/// A MessageGraph in a backend's memory.
struct MessageBatch {
  MessageBatch(Backend& backend, const MessageGraph& graph, bool trains);

  std::vector<DeviceCsr> means;
  std::vector<DeviceCsr> transposed;  ///< only if it trains
  DeviceMatrix inputs;
  DeviceMatrix marked;
};

/// h = dropout(inputs W) + shown labels V. Each layer then adds
/// dropout(relu(batch norm(h W_own + the sum over channels of their mean of h times W_channel))).
/// The scores are a linear layer on the last h.
class MessageNetwork {
 public:
  /// One that `trains` keeps every layer's values.
  MessageNetwork(Backend& backend, Parameters& parameters, const MessageShape& shape,
                 Index max_rows, bool trains);

  /// Drops this share of the cells, and normalises by the batch's own moments. It returns the
  /// scores, rows x outputs. `shown` is like MessageGraph::marked.
  View train_forward(const MessageBatch& batch, ConstView shown, float dropout,
                     const CounterRng& rng);
  /// After that, from the gradient by the scores, in their place. The parameters' must be 0.
  void backward(const MessageBatch& batch, ConstView shown, float dropout, const CounterRng& rng);

  /// Without dropout, and by the running moments, so a node's scores do not depend on the batch.
  View forward(const MessageBatch& batch, ConstView shown);

 private:
  /// A layer's blocks, among the values or the gradients.
  struct Weights {
    View own;
    std::vector<View> of_means;
    float* gain;
    float* shift;
    View running_moments;
  };
  Weights weights_of(Index layer, const Buffer<float>& flat) const;
  View pass(const MessageBatch& batch, ConstView shown, float dropout, const CounterRng* rng);

  Backend& backend_;
  Parameters& parameters_;
  MessageShape shape_;
  std::vector<DeviceMatrix> states_;  // h before each layer and after the last; or just one
  std::vector<DeviceMatrix> sums_;    // u of each layer, and then v; or just one
  DeviceMatrix moments_;              // two rows a layer
  DeviceMatrix spare_;
  DeviceMatrix scores_;
  DeviceMatrix d_state_;
  DeviceMatrix d_sums_;
};

}  // namespace graphkeel

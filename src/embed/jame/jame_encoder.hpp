#pragma once

#include <optional>

#include "graph/attribute_coding.hpp"
#include "learn/nn/layers.hpp"

namespace graphkeel {

/// The matrices that the encoders read. Nodes from `trained` on are new.
struct JameInputs {
  JameInputs(Backend& backend, const GraphData& graph, const AttributeCoding& coding, Id trained,
             bool reads_attributes);

  DeviceCsr propagation;                // D^-1/2 (A + I) D^-1/2, for the GCN's second layer
  DeviceCsr spread;                     // its columns of trained nodes, for the first
  DeviceCsr links;                      // the same columns of A
  std::optional<DeviceCsr> attributes;  // if the attribute encoder reads them
};

/// U = sigmoid((H_gcn + H_x + H_y) W + b), where each H = sigmoid(hidden W' + b'). The GCN's hidden
/// layer is the mean over a node's neighbours, which the caller takes.
class JameEncoder {
 public:
  /// Of a longer row, a training pass takes a random part: hubs would make an epoch quadratic.
  static constexpr Index kMaxNeighbours = 64;

  /// An encoder whose parameters are absent is left out.
  JameEncoder(Backend& backend, Parameters& parameters, const JameInputs& inputs, Index hidden,
              Index max_rows);

  Index width() const { return shared_.width(); }
  View forward(const Id* nodes, ConstView around);
  View grads() const { return shared_.grads(); }
  void backward(View d_around);

 private:
  struct Branch {
    InputLayer first;
    Dense second;
  };

  Backend& backend_;
  Dense structure_;
  std::vector<Branch> branches_;
  DeviceMatrix sum_;
  Dense shared_;
};

/// The embeddings of `nodes`, which are consecutive, from whole neighbourhoods.
Matrix jame_embeddings(Backend& backend, Parameters& parameters, const JameInputs& inputs,
                       const Array<Id>& nodes);

}  // namespace graphkeel

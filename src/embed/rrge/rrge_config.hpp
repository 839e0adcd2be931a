// What the two encoders of the RRGE family share.
#pragma once

#include "embed/common/probed_learner.hpp"
#include "learn/nn/layers.hpp"

namespace graphkeel {

enum class PairLoss : std::uint8_t { ratio, count, logistic };

struct RrgeConfig {
  explicit RrgeConfig(const Settings& settings);

  PairLoss loss;
  float robustness = 0;  // gamma or beta
  bool linear;
  bool scaled;  // the inputs
  bool permuted = false;
  Index bins = 1;
  Index dim;
  Index negatives;
};

/// The number in an option that may also be "auto".
std::optional<float> number_unless_auto(const Settings& settings, const std::string& name,
                                        double most);

/// The attributes or, if there are none, one-hot rows.
Csr pair_inputs(const GraphData& graph, const AttributeCoding& coding, bool scaled);
Index pair_input_count(const GraphData& graph);
Axis pair_input_axis(const GraphData& graph);

/// f(x), through the parameters "layer0", "layer1", ..., with a ReLU after all but the last.
/// Batches are drawn by degree, so a node often comes again. Its row is then left as zeros, which
/// the products skip, and shares the output and the gradient of its first.
class PairEncoder {
 public:
  PairEncoder(Backend& backend, Parameters& parameters, const DeviceCsr& inputs, Index max_rows);

  Index width() const { return last().width(); }
  View forward(const Id* nodes, Index count);
  /// For the caller to fill before backward().
  View grads() const { return last().grads(); }
  void backward();

 private:
  const Layer& last() const {
    return later_.empty() ? static_cast<const Layer&>(first_) : later_.back();
  }

  Backend& backend_;
  InputLayer first_;
  std::vector<Dense> later_;
  Buffer<Id> distinct_;
  Buffer<float> fresh_;
  Buffer<float> ones_;
  Buffer<Pair> repeats_;
};

Matrix encode_pair_inputs(Backend& backend, Parameters& parameters, const DeviceCsr& inputs,
                          const Array<Id>& nodes);

}  // namespace graphkeel

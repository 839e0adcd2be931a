#pragma once

#include "methods/keel/reading.hpp"
#include "methods/keel/recipe.hpp"
#include "nn/parameters.hpp"
#include "nn/sparse_linear.hpp"

namespace graphkeel {

/// The encoder's output, and where the tasks add the loss's gradient by it.
struct Encoded {
  ConstView unit;
  const float* popularity;
  View d_unit;
  float* d_popularity;
};

/// h = x W (+ table);  z = sum of mix_k * a^k h;  unit = z / |z|;  popularity = <z, direction>.
class Encoder {
 public:
  Encoder(Backend& backend, Parameters& parameters, const Recipe& recipe, const GraphData& graph,
          const Reading& reading);

  /// `carry` has a weight for each link, and a last 1 for the self loops.
  Encoded forward(const Buffer<float>& values, const float* carry);
  /// For training: inputs are masked, and the gradients are zeroed, ready for the tasks.
  Encoded forward_masked(const float* carry, const Draws& draws);
  /// Overwrites the output.
  void backward();

  /// The value that each attribute entry had in the last pass: 0 if it was hidden.
  const float* shown() const { return attributes_.shown(); }

 private:
  Encoded spread(const Buffer<float>& values, const float* carry);

  Backend& backend_;
  Parameters& parameters_;
  const Recipe& recipe_;
  bool table_only_;
  SparseLinear attributes_;
  SparseLinear table_;
  SparsePattern links_;
  SparseView spreading_;
  Dropout dropout_ = {};
  DeviceMatrix h_;
  DeviceMatrix unit_;
  DeviceMatrix d_unit_;
  DeviceMatrix spare_;
  Buffer<float> length_;
  Buffer<float> popularity_;
  Buffer<float> d_popularity_;
};

}  // namespace graphkeel

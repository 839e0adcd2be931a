#pragma once

#include "nn/parameters.hpp"

namespace graphkeel {

/// Adam, with a running average of the parameters that smooths out the noise of the last steps.
class Adam {
 public:
  /// The average spans about `memory` steps; 1 makes it the last value.
  Adam(Backend& backend, Parameters& parameters, float memory);

  /// Applies the gradients and zeroes them.
  void step(float rate);

  /// Laid out like the parameters; defined after the first step.
  const Buffer<float>& average() const { return average_; }

  /// With the parameters themselves.
  Tensors state() const;
  void restore(const Tensors& state);

 private:
  Backend& backend_;
  Parameters& parameters_;
  float memory_;
  Index steps_ = 0;
  Buffer<float> moment1_;
  Buffer<float> moment2_;
  Buffer<float> average_;
};

}  // namespace graphkeel

#pragma once

#include "nn/parameters.hpp"

namespace graphkeel {

/// Steps each block by its Update.
///
/// Dense Adam goes on moving a row for many steps after a batch used it. On used rows, that whole
/// movement is made at once (Adam without momentum), and the mean square fades as if every step
/// had been taken. So a rarely used row learns as fast as under dense Adam.
class Optimiser {
 public:
  /// Above 1, `memory` is the span in steps of a running average of the parameters, which smooths
  /// out the noise of the last steps.
  Optimiser(Backend& backend, Parameters& parameters, float memory = 1);

  /// Applies the gradients and zeroes them.
  void step(float rate);
  /// Forgets all gradients so far.
  void restart();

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
  std::map<std::string, Buffer<std::int32_t>> last_use_;  // of each row of the listed blocks
};

}  // namespace graphkeel

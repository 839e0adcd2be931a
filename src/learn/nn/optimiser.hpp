#pragma once

#include <array>

#include "learn/nn/parameters.hpp"

namespace graphkeel {

/// Of the rows that are in a visiting block.
struct Visit {
  Index step = 0;    ///< of those that they have taken, from 1
  Index rounds = 1;  ///< the steps that the other blocks take for each of theirs
};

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
  void step(float rate, Visit visit = {});
  /// Forgets all gradients so far.
  void restart();

  /// Laid out like the parameters; defined after the first step.
  const Buffer<float>& average() const { return average_; }

  /// All that is kept of a visiting block's rows, for the caller to swap. It needs a `memory`.
  static constexpr std::array kRowStates = {"values", "moment1", "moment2", "average"};
  std::array<View, kRowStates.size()> row_states(const std::string& name) const;

  /// With the parameters themselves, but without the visiting blocks.
  Tensors state() const;
  void restore(const Tensors& state);

 private:
  void step_block(const Block& block, float rate, Index steps, float memory);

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

#include "nn/adam.hpp"

#include <algorithm>
#include <cmath>

namespace graphkeel {

Adam::Adam(Backend& backend, Parameters& parameters, float memory)
    : backend_(backend),
      parameters_(parameters),
      memory_(memory),
      moment1_(backend, parameters.values().size()),
      moment2_(backend, parameters.values().size()),
      average_(backend, parameters.values().size()) {}

void Adam::step(float rate) {
  const auto t = static_cast<float>(++steps_);
  const float correction1 = 1 - std::pow(AdamStep::kBeta1, t);
  const float correction2 = std::sqrt(1 - std::pow(AdamStep::kBeta2, t));
  // Early on the parameters move fast, so the average spans only the last fifth of the steps.
  const float blend = 1 / std::clamp(t / 5, 1.0F, memory_);
  for (const Block& block : parameters_.blocks()) {
    const auto in = [&](const Buffer<float>& flat) {
      return parameters_.view(flat, block.name).data;
    };
    backend_.adam({.count = block.rows * block.cols,
                   .value = in(parameters_.values()),
                   .gradient = in(parameters_.gradients()),
                   .moment1 = in(moment1_),
                   .moment2 = in(moment2_),
                   .average = in(average_),
                   .rate = rate * correction2 / correction1,
                   .epsilon = block.epsilon * correction2,
                   .keep = 1 - rate * block.decay,
                   .blend = blend});
  }
}

Tensors Adam::state() const {
  Tensors state;
  state.set("steps", std::vector<Index>{steps_});
  state.set("values", parameters_.values().download());
  state.set("moment1", moment1_.download());
  state.set("moment2", moment2_.download());
  state.set("average", average_.download());
  return state;
}

void Adam::restore(const Tensors& state) {
  steps_ = state.span<Index>("steps", 1)[0];
  parameters_.values().upload(state.span<float>("values", average_.size()));
  moment1_.upload(state.span<float>("moment1", average_.size()));
  moment2_.upload(state.span<float>("moment2", average_.size()));
  average_.upload(state.span<float>("average", average_.size()));
}

}  // namespace graphkeel

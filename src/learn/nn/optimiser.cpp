#include "learn/nn/optimiser.hpp"

#include <algorithm>
#include <cmath>

namespace graphkeel {

Optimiser::Optimiser(Backend& backend, Parameters& parameters, float memory)
    : backend_(backend),
      parameters_(parameters),
      memory_(memory),
      moment1_(backend, parameters.values().size()),
      moment2_(backend, parameters.values().size()),
      average_(backend, memory > 1 ? parameters.values().size() : 0) {
  for (const Block& block : parameters.blocks()) {
    if (block.update != Update::adam) last_use_[block.name] = {backend, block.rows};
  }
}

void Optimiser::step(float rate, Visit visit) {
  ++steps_;
  // Averages span the same share of the training, however often a block is stepped.
  const auto pace = static_cast<float>(visit.rounds);
  for (const Block& block : parameters_.blocks()) {
    if (block.visiting) {
      step_block(block, rate, visit.step, memory_);
    } else {
      step_block(block, block.paced ? rate / pace : rate, steps_, memory_ * pace);
    }
  }
}

void Optimiser::step_block(const Block& block, float rate, Index steps, float memory) {
  const auto t = static_cast<float>(steps);
  const float correction1 = 1 - std::pow(AdamStep::kBeta1, t);
  const float correction2 = std::sqrt(1 - std::pow(AdamStep::kBeta2, t));
  const auto in = [&](const Buffer<float>& flat) {
    return parameters_.view(flat, block.name).data;
  };
  const View value = parameters_.value(block.name);
  if (block.update == Update::adam) {
    // Early on the parameters move fast, so the average spans only the last fifth of the steps.
    const float span = std::clamp(t / 5, 1.0F, memory);
    // A step is bound by memory, and a long average hardly changes if it takes only every fourth.
    const Index stride = span > 8 ? 4 : 1;
    const bool averages = memory_ > 1 && steps % stride == 0;
    backend_.adam({.count = value.size(),
                   .value = value.data,
                   .gradient = in(parameters_.gradients()),
                   .moment1 = in(moment1_),
                   .moment2 = in(moment2_),
                   .average = averages ? in(average_) : nullptr,
                   .rate = rate * correction2 / correction1,
                   .epsilon = block.epsilon * correction2,
                   .keep = 1 - rate * block.decay,
                   .blend = 1 - std::pow(1 - 1 / span, static_cast<float>(stride))});
    return;
  }
  const bool adam = block.update == Update::adam_on_used_rows;
  const float correction = adam ? correction2 : 1;
  backend_.step_rows({.value = value,
                      .gradient = in(parameters_.gradients()),
                      .squares = in(moment2_),
                      .last_use = last_use_.at(block.name).data(),
                      .used = parameters_.used(block.name),
                      .step = static_cast<std::int32_t>(steps),
                      .rate = rate * correction,
                      .epsilon = block.epsilon * correction,
                      .keep = adam ? AdamStep::kBeta2 : 1,
                      .gain = adam ? 1 - AdamStep::kBeta2 : 1});
}

std::array<View, Optimiser::kRowStates.size()> Optimiser::row_states(
    const std::string& name) const {
  return {parameters_.value(name), parameters_.view(moment1_, name),
          parameters_.view(moment2_, name), parameters_.view(average_, name)};
}

void Optimiser::restart() {
  steps_ = 0;
  backend_.zero(moment1_.column());
  backend_.zero(moment2_.column());
  for (auto& [name, steps] : last_use_) steps = {backend_, steps.size()};
}

Tensors Optimiser::state() const {
  Tensors state;
  state.set("steps", Array<Index>{steps_});
  state.merge(parameters_.tensors(parameters_.values()), "values/");
  state.merge(parameters_.tensors(moment2_), "moment2/");
  if (memory_ > 1) state.merge(parameters_.tensors(average_), "average/");
  for (const Block& block : parameters_.blocks()) {
    if (block.visiting) continue;
    if (block.update == Update::adam) {
      state.set("moment1/" + block.name, parameters_.read(moment1_, block.name));
    } else {
      state.set("last_use/" + block.name, last_use_.at(block.name).download());
    }
  }
  return state;
}

void Optimiser::restore(const Tensors& state) {
  steps_ = state.span<Index>("steps", 1)[0];
  for (const Block& block : parameters_.blocks()) {
    if (block.visiting) continue;
    parameters_.write(parameters_.values(), block.name, state.under("values/"));
    parameters_.write(moment2_, block.name, state.under("moment2/"));
    if (memory_ > 1) parameters_.write(average_, block.name, state.under("average/"));
    if (block.update == Update::adam) {
      parameters_.write(moment1_, block.name, state.under("moment1/"));
    } else {
      last_use_.at(block.name)
          .upload(state.span<std::int32_t>("last_use/" + block.name, block.rows));
    }
  }
}

}  // namespace graphkeel

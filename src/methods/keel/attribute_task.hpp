#pragma once

#include "methods/attribute_coding.hpp"
#include "methods/keel/encoder.hpp"

namespace graphkeel {

/// Recovers a sample of the hidden attribute entries from the embedding.
class AttributeTask {
 public:
  AttributeTask(Backend& backend, Parameters& parameters, const Recipe& recipe,
                const Attributes& attributes, const AttributeCoding& coding);

  /// `shown` is Encoder::shown().
  void add_loss(const Encoded& encoded, const float* shown, const Draws& draws, float weight,
                float* loss);

 private:
  Backend& backend_;
  Parameters& parameters_;
  Communicator& team_;
  Index samples_;
  float weight_;
  Buffer<Pair> entries_;
  Buffer<std::uint8_t> numeric_;
  Buffer<float> entry_targets_;
  Buffer<Id> flags_;
  Buffer<Pair> cells_;
  Buffer<float> targets_;
  Buffer<float> dots_;
  Buffer<float> d_scores_;
};

}  // namespace graphkeel

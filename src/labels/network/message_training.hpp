#pragma once

#include "labels/network/message_network.hpp"

namespace graphkeel {

/// What turns the network's scores into predictions.
enum class MessageOutput : std::uint8_t { softmax, sigmoid, identity };

struct MessageTrainingConfig {
  Index width = 32;
  Index layers = 12;
  Index steps = 300;
  float rate = 0.02F;    ///< AdamW's, at the peak of its one cycle
  float warm_up = 0.1F;  ///< the share of the steps before that
  float decay = 0.05F;
  float dropout = 0.3F;
  /// A step hides this share of the labels and learns to predict them. It reads the others.
  float hidden_share = 0.5F;
};

/// The network's tensors. Each step takes the next of the `batches`. Scores start at `base`.
Tensors train_message_network(std::span<const MessageGraph> batches, MessageOutput output,
                              std::span<const float> base, std::uint64_t seed, Backend& backend,
                              const Context& context, const MessageTrainingConfig& config);

/// The scores of `nodes`. None reads its own label.
Matrix message_scores(const MessageGraph& graph, const Tensors& network, std::span<const Id> nodes,
                      const Context& context);

}  // namespace graphkeel

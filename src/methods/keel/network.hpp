#pragma once

#include <optional>

#include "methods/keel/attribute_task.hpp"
#include "methods/keel/label_task.hpp"
#include "methods/keel/link_task.hpp"
#include "train/holdback.hpp"

namespace graphkeel {

std::vector<Block> keel_blocks(const GraphData& graph, const Reading& reading,
                               const Recipe& recipe);

/// The encoder and the three tasks on one graph, which must outlive it.
class Network {
 public:
  Network(Backend& backend, Parameters& parameters, const Recipe& recipe, const GraphData& graph,
          const Reading& reading);

  /// Adds the gradient of one epoch's masked loss to the parameters', and returns each task's loss.
  Scores add_gradient(Index epoch);

  /// "embeddings" and "popularity" for these parameter values, with nothing hidden.
  Tensors embed(const Buffer<float>& values);

  LinkTask& links() { return links_; }
  void set_guesses(std::span<const Id> guesses);

 private:
  Backend& backend_;
  const Recipe& recipe_;
  Encoder encoder_;
  LinkTask links_;
  std::optional<AttributeTask> attributes_;
  std::optional<LabelTask> labels_;
  Buffer<float> losses_;
};

}  // namespace graphkeel

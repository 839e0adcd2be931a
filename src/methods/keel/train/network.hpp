#pragma once

#include <array>
#include <optional>

#include "methods/keel/train/attribute_task.hpp"
#include "methods/keel/train/label_task.hpp"
#include "methods/keel/train/link_task.hpp"
#include "train/validation.hpp"

namespace graphkeel {

std::vector<Block> keel_blocks(const GraphData& graph, const KeelInputs& inputs,
                               const KeelConfig& config);

/// The encoder and the three tasks on one graph. Inside, nodes are in `order`, for locality; all
/// that goes in or out is in the graph's own order.
class Network {
 public:
  Network(Backend& backend, Parameters& parameters, const KeelConfig& config,
          const GraphData& graph, const KeelInputs& inputs, const std::vector<Id>& order);

  struct Report {
    Scores losses;              // unweighted
    Scores grad_norms_squared;  // of each task's weighted gradient by the embedding, if asked for
  };

  /// Adds the gradient of one epoch's masked loss to the parameters', and calls `then` in the same
  /// step.
  Report add_gradient(Index epoch, const Scores& weights, bool with_norms = false,
                      const std::function<void()>& then = {});

  /// "embeddings" and "popularity" for these parameter values, with nothing hidden.
  Tensors embed(const Buffer<float>& values);

  /// For every row of the link table; the hidden ones are untrained.
  LinkState link_state() const;
  void set_link_state(const LinkState& state);
  /// As Learner::fix_trust; empty fixes nothing.
  void fix_trust(std::span<const float> of_rows);

  void set_pseudo_labels(std::span<const Id> pseudo_labels);

 private:
  Network(Backend& backend, Parameters& parameters, const KeelConfig& config, LocalGraph graph,
          const KeelInputs& inputs, const std::vector<Id>& order);

  Backend& backend_;
  const KeelConfig& config_;
  std::vector<Id> order_;      // for each inner node, its number in the graph
  std::vector<Id> link_rows_;  // for each inner link, its row of the link table
  Index table_rows_;
  Encoder encoder_;
  LinkTask links_;
  std::optional<AttributeTask> attributes_;
  std::optional<LabelTask> labels_;
  std::vector<Task*> tasks_;   // those of the three that the graph has
  Buffer<TaskTotals> totals_;  // a task each
};

}  // namespace graphkeel

#pragma once

#include <array>
#include <optional>

#include "embed/keel/train/attribute_task.hpp"
#include "embed/keel/train/cut_task.hpp"
#include "embed/keel/train/label_task.hpp"
#include "embed/keel/train/link_task.hpp"
#include "learn/training/validation.hpp"

namespace graphkeel {

std::vector<Block> keel_blocks(const GraphData& graph, const KeelInputs& inputs,
                               const KeelConfig& config);

/// The encoder and the three tasks on one graph. What goes in or out is by the graph's own nodes
/// and the rows of its link table.
class Network {
 public:
  Network(Backend& backend, Parameters& parameters, const KeelConfig& config, LocalGraph graph,
          const KeelInputs& inputs);

  struct Step {
    Index number = 0;  ///< of those that its nodes have taken, from 1
    Index batch = 0;
  };

  struct Report {
    Scores losses;              // unweighted
    Scores grad_norms_squared;  // of each task's weighted gradient by the embedding, if asked for
  };

  /// Adds the gradient of one step's masked loss to the parameters', and calls `then` in the same
  /// step.
  Report add_gradient(Step step, const Scores& weights, bool with_norms = false,
                      const std::function<void()>& then = {});

  /// "embeddings" and "popularity" for these parameter values, with nothing hidden.
  Tensors embed(const Buffer<float>& values);

  /// The same embeddings in its own order, in the backend's memory, until the next call.
  View encode(const Buffer<float>& values);

  /// For the vectors of CutLinks::outside, which must be filled in before a step.
  View outside() const { return cut_ ? cut_->outside() : View(); }

  /// For every row of the link table; the hidden ones are untrained.
  LinkState link_state(const Context& context) const;
  /// Overwrites the visible rows.
  void read_link_state(LinkState& state, const Context& context) const;
  void set_link_state(const LinkState& state);
  /// As Learner::fix_trust; empty fixes nothing.
  void fix_trust(std::span<const float> of_rows);

  /// Empty sets none.
  void set_pseudo_labels(std::span<const Id> pseudo_labels);

 private:
  Backend& backend_;
  const KeelConfig& config_;
  Array<Id> order_;      // for each inner node, its number in the graph
  Array<Id> link_rows_;  // for each inner link, its row of the link table
  Index table_rows_;
  Encoder encoder_;
  LinkTask links_;
  std::optional<CutTask> cut_;
  std::optional<AttributeTask> attributes_;
  std::optional<LabelTask> labels_;
  std::vector<Task*> tasks_;   // those that the graph has
  Buffer<TaskTotals> totals_;  // a task each
};

}  // namespace graphkeel

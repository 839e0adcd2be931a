// The part of keel's training that takes the steps: on the whole graph, or on batches of it.
#pragma once

#include <memory>

#include "embed/keel/train/network.hpp"
#include "learn/training/learner.hpp"

namespace graphkeel {

/// Every rank makes every call, and what they return counts on the root rank alone.
class KeelTrainer {
 public:
  virtual ~KeelTrainer() = default;

  /// All but the free vectors.
  virtual Parameters& parameters() = 0;
  /// Free vector k becomes row rows[k] of `from`, unless that is kNone.
  virtual void set_free_vectors(ConstView from, std::span<const Id> rows) = 0;

  /// As Learner::use.
  virtual void use(const GraphPtr& graph) = 0;

  // What these two are given must last until they are next called.
  virtual void fix_trust(std::span<const float> of_rows) = 0;
  virtual void set_pseudo_labels(std::span<const Id> of_nodes) = 0;

  virtual Network::Report run_epoch(Index epoch, const Scores& weights, bool with_norms) = 0;

  /// For every row of the link table.
  virtual LinkState link_state() const = 0;
  /// The averaged parameters, and their "embeddings" and "popularity" under this trust in each row.
  virtual Tensors model(std::span<const float> trust) = 0;

  /// It may share memory with the trainer, so it lasts only until the next epoch.
  virtual Tensors state() const = 0;
  virtual void restore(const Tensors& state) = 0;
};

// `config` and `inputs` must outlive these.

/// Ranks do not share its work.
std::unique_ptr<KeelTrainer> make_full_batch_trainer(const GraphPtr& graph,
                                                     const KeelConfig& config,
                                                     const KeelInputs& inputs,
                                                     const Resources& resources);

std::unique_ptr<KeelTrainer> make_mini_batch_trainer(const GraphPtr& graph,
                                                     const KeelConfig& config,
                                                     const KeelInputs& inputs,
                                                     const Resources& resources);

}  // namespace graphkeel

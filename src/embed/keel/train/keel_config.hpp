// keel's settings.
#pragma once

#include "core/effort.hpp"
#include "core/settings.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

OptionSpecs keel_options();

struct KeelConfig {
  KeelConfig(const Settings& settings, const GraphData& graph);

  // From the options.
  Effort effort;
  std::uint64_t seed;
  Index epochs;          // 0 leaves it to validation,
  Index max_epochs = 0;  // which may have this bound
  Index batches;         // 1 trains on the whole graph at once
  Index dim;
  Index hops;
  float rate;
  float gamma;
  float link_mask;
  float attribute_mask;
  bool trust;
  Array<Id> link_features;
  // Fixed. The tasks' weights are relative to that of the links.
  Index validate_every = 20;
  Index warm_up = 20;       // epochs before trust and self-training start
  Index measure_every = 5;  // epochs between norms of the gradients; odd, as tasks take turns
  float averaged_epochs = 20;
  float table_mask = 0.7F;  // the share of nodes whose own vector is hidden beside attributes
  float isolation = 0.4F;   // the share of hidden links that go because an end loses all of its
  Index random_pairs = 2;   // for each node, and at most as many as there are hidden links
  Index shared_negatives = 64;
  float rank_weight = 0.6F;
  Index attribute_samples = 3;  // for each node and epoch
  float attribute_weight = 1;
  float label_weight = 0.6F;
  float own_head_mask = 0.7F;
  float pseudo_label_weight = 1.2F;  // of self-training, if every node had a pseudo-label
  float confident = 0.7F;            // the probability from which an answer is trained on
  // Of mini-batches.
  Index parts_of_a_batch = 12;
  Index steps_on_a_batch = 1;  // in an epoch; 2 if there are several, so that each task has a turn
  Index cut_links = 2;         // the most that a batch samples, for each of its nodes

 private:
  /// Sets the numbers of epochs as if each were one step.
  void schedule_steps(const GraphData& graph);
};

}  // namespace graphkeel

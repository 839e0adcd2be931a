// keel's settings.
#pragma once

#include "core/effort.hpp"
#include "distributed/communicator.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

OptionSpecs keel_options();

struct KeelConfig {
  KeelConfig(const Settings& settings, const GraphData& graph,
             Communicator& ranks = single_process());

  Communicator* comm;  // each rank has some of the columns

  // From the options.
  Effort effort;
  std::uint64_t seed;
  Index epochs;  // 0 leaves it to validation
  Index dim;
  Index hops;
  float rate;
  float gamma;
  float link_mask;
  float attribute_mask;
  bool trust;
  std::vector<Id> link_features;
  // Fixed. The tasks' weights are relative to that of the links.
  Index validate_every = 20;
  Index warm_up = 20;  // epochs before trust and self-training start
  Index measure_every =
      5;  // epochs between norms of the tasks' gradients; odd, as tasks take turns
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
};

}  // namespace graphkeel

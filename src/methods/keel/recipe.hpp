// keel's settings.
#pragma once

#include "core/settings.hpp"
#include "core/tune.hpp"

namespace graphkeel {

struct Recipe {
  explicit Recipe(const Settings& settings);

  // From the options.
  std::uint64_t seed;
  Index dim;
  Index hops;
  float rate;
  float gamma;
  float link_mask;
  float attribute_mask;
  bool trust;

  Index warm_up = tune("warm", 20);  // epochs before trust and self-training start
  float averaged_epochs = tune("avg", 20);
  Index rivals = tune("rivals", 64);
  float rank_weight = tune("rank", 0.3);
  Index attribute_samples = tune("samples", 4);  // for each node and epoch
  float attribute_weight = tune("aw", 1);
  float label_weight = tune("lw", 0.1);
  float label_power = tune("lp", 0);
  float self_training = tune("st", 1);
  float confident = tune("conf", 0.8);
  float own_mask = tune("om", 0.7);
  float table_mask = tune("tm", 0.7);
  float table_dropout = tune("td", 0.5);  // when the table is the only input
  float decay = tune("decay", 0);
  float head_decay = tune("hdecay", 0);
};

}  // namespace graphkeel

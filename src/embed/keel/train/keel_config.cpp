#include "embed/keel/train/keel_config.hpp"

#include <algorithm>
#include <cmath>

#include "core/text.hpp"
#include "embed/features/pair_feature_table.hpp"
#include "learn/nn/task_weights.hpp"

namespace graphkeel {

OptionSpecs keel_options() {
  OptionSpecs specs = {
      {"hops", 4, "How many links away a node's vector draws on", 1, 16},
      {"rate", 0.02, "The learning rate", 1e-6, 1},
      {"gamma", 0.5,
       "Robustness of the link loss; 0 is the logistic loss, and rrge also takes auto", 0, 30},
      {"link-mask", 0.5, "The share of links hidden in each epoch", 0.05, 0.95},
      {"attribute-mask", 0.7, "The share of attribute entries hidden in each epoch", 0.05, 0.95},
      {"trust", true, "Weigh each link by the trust learned in it"},
      {"trees", true, "Give labels a second stage of boosted trees, where that gains"},
      {"network", true, "Add a message-passing network to that stage, where a pilot gains"},
      {.name = "free-vectors",
       .fallback = "auto",
       .help = "Whether nodes that have attributes also learn a vector of their own",
       .choices = {"auto", "all", "none"}},
      {"batches", 0,
       "Train on this many pieces of the graph in turn; 0 takes as few as the memory and the ranks "
       "allow",
       0, 4096},
      {"without-features", "",
       "A list of features that the link scorer leaves out, such as unlinked"},
  };
  std::ranges::move(task_weight_options("gradnorm"), std::back_inserter(specs));
  return specs;
}

KeelConfig::KeelConfig(const Settings& settings, const GraphData& graph)
    : effort(effort_of(settings)),
      seed(settings.integer("seed")),
      epochs(settings.integer("epochs")),
      batches(std::max<Index>(settings.integer("batches"), 1)),
      dim(settings.integer("dim")),
      hops(settings.integer("hops")),
      rate(settings.real("rate")),
      gamma(settings.real("gamma")),
      link_mask(settings.real("link-mask")),
      attribute_mask(settings.real("attribute-mask")),
      trust(settings.flag("trust")),
      link_features(link_features_for(graph, split_list(settings.text("without-features")))) {
  const bool given = epochs > 0;
  if (!given) schedule_steps(graph);
  if (batches == 1) return;
  steps_on_a_batch = 2;
  measure_every = 1;
  for (Index* steps : {&max_epochs, &validate_every, &warm_up})
    *steps = chunk_count(*steps, steps_on_a_batch);
  if (!given) epochs = chunk_count(epochs, steps_on_a_batch);
}

void KeelConfig::schedule_steps(const GraphData& graph) {
  constexpr Index kFixedFrom = 100'000;  // nodes
  constexpr Index kStepsThere = 60;
  const Index times = effort == Effort::best ? 3 : 1;
  if (effort == Effort::quick) {
    const Index work =
        8 * graph.size() + graph.link_count() + graph.attributes.values->size() / 2;  // of an epoch
    epochs = std::clamp<Index>(5'000'000 / work, 9, 60);
    validate_every = 0;
    warm_up = epochs / 3;
  } else if (graph.size() < kFixedFrom) {
    // The bound meets the fixed number, so that no size is a cliff.
    const double smaller = std::min(static_cast<double>(kFixedFrom) / graph.size(), 10.0);
    max_epochs = times * std::llround(kStepsThere * std::pow(smaller, 3));
  } else {
    // A large graph's gradient is steady, so a few epochs reach what hundreds would.
    const Index fewest = graph.labels.count() > 0 ? 24 : 12;
    epochs = times * std::max(kStepsThere * kFixedFrom / graph.size(), fewest);
    warm_up = epochs / 3;
    validate_every = graph.labels.count() > 0 ? warm_up : 0;  // which renews the pseudo-labels
  }
}

}  // namespace graphkeel

#include "methods/keel/recipe.hpp"

#include <algorithm>

#include "nn/task_weights.hpp"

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
  };
  std::ranges::move(task_weight_options("fixed"), std::back_inserter(specs));
  return specs;
}

float Recipe::rate_at(Index epoch) const {
  if (!hurried) return rate;
  const float left = 1 - static_cast<float>(epoch - 1) / static_cast<float>(epochs);
  return rate *
         (1 + (atof(getenv("BOOST") ? getenv("BOOST") : "3") - 1) * (getenv("FLAT") ? 1 : left));
}

Recipe::Recipe(const Settings& settings, const GraphData& graph, Communicator& ranks)
    : team(&ranks),
      seed(settings.integer("seed")),
      epochs(settings.integer("epochs")),
      dim(settings.integer("dim")),
      hops(settings.integer("hops")),
      rate(settings.real("rate")),
      gamma(settings.real("gamma")),
      link_mask(settings.real("link-mask")),
      attribute_mask(settings.real("attribute-mask")),
      trust(settings.flag("trust")),
      hurried((graph.size() >= kLargeGraph && epochs == 0) || getenv("BOOST")) {
  if (!hurried) return;
  if (epochs == 0) epochs = std::clamp<Index>(6'000'000 / graph.size(), 24, 60);
  review_every = warm_up = epochs / 3;
}

}  // namespace graphkeel

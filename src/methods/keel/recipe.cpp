#include "methods/keel/recipe.hpp"

#include <algorithm>

#include "nn/task_weights.hpp"

namespace graphkeel {

OptionSpecs keel_options() {
  OptionSpecs specs = {
      {"hops", 4, "How many links away a node's vector draws on", 1, 16},
      {"rate", 0.02, "The learning rate", 1e-6, 1},
      {"gamma", 0.5, "Robustness of the link loss; 0 is the logistic loss", 0, 30},
      {"link-mask", 0.5, "The share of links hidden in each epoch", 0.05, 0.95},
      {"attribute-mask", 0.7, "The share of attribute entries hidden in each epoch", 0.05, 0.95},
      {"trust", true, "Weigh each link by the trust learned in it"},
  };
  std::ranges::move(task_weight_options("fixed"), std::back_inserter(specs));
  return specs;
}

float Recipe::rate_at(Index) const { return rate; }

Recipe::Recipe(const Settings& settings, const GraphData&, Communicator& ranks)
    : team(&ranks),
      seed(settings.integer("seed")),
      epochs(settings.integer("epochs")),
      dim(settings.integer("dim")),
      hops(settings.integer("hops")),
      rate(settings.real("rate")),
      gamma(settings.real("gamma")),
      link_mask(settings.real("link-mask")),
      attribute_mask(settings.real("attribute-mask")),
      trust(settings.flag("trust")) {}

}  // namespace graphkeel

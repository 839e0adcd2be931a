#include "methods/keel/recipe.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "methods/keel/keel.hpp"

namespace graphkeel {

OptionSpecs keel_options() {
  return {
      {"hops", 4, "How many links away a node's vector draws on", 1, 16},
      {"rate", 0.02, "Adam's learning rate", 1e-6, 1},
      {"gamma", 0.5, "Robustness of the link loss; 0 is the logistic loss", 0, 30},
      {"link-mask", 0.5, "The share of links hidden in each epoch", 0.05, 0.95},
      {"attribute-mask", 0.7, "The share of attribute entries hidden in each epoch", 0.05, 0.95},
      {"trust", true, "Weigh each link by the trust learned in it"},
  };
}

Recipe::Recipe(const Settings& settings)
    : seed(settings.integer("seed")),
      dim(settings.integer("dim")),
      hops(settings.integer("hops")),
      rate(settings.real("rate")),
      gamma(settings.real("gamma")),
      link_mask(settings.real("link-mask")),
      attribute_mask(settings.real("attribute-mask")),
      trust(settings.flag("trust")) {}

void check_for_keel(const GraphData& graph) {
  const auto negative = [](float weight) { return weight < 0; };
  const auto first = std::ranges::find_if(graph.weights, negative);
  if (first == graph.weights.end()) return;
  const Pair link = graph.links[first - graph.weights.begin()];
  fail(
      "keel cannot use negative weights, and the graph has {} with one, such as '{}' - '{}' ({}). "
      "Pass --drop-negative to leave them out.",
      counted(std::ranges::count_if(graph.weights, negative), "link"), graph.nodes[link.first],
      graph.nodes[link.second], *first);
}

}  // namespace graphkeel

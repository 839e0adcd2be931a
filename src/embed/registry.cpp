#include "embed/registry.hpp"

#include <algorithm>

#include "core/effort.hpp"
#include "core/errors.hpp"
#include "core/memory_options.hpp"
#include "core/text.hpp"
#include "embed/can/can.hpp"
#include "embed/dane/dane.hpp"
#include "embed/fastrp/fastrp.hpp"
#include "embed/jame/jame.hpp"
#include "embed/keel/keel.hpp"
#include "embed/lane/lane.hpp"
#include "embed/rrge/rrge.hpp"
#include "embed/walks/walk_methods.hpp"
#include "graphkeel/model.hpp"

namespace graphkeel {

const std::vector<Method>& method_table() {
  static const std::vector<Method> table = [] {
    std::vector<Method> all = rrge_methods();
    all.insert(all.begin(), keel_method());
    all.insert(all.end(), {jame_method(), lane_method(), can_method(), dane_method(),
                           attri2vec_method(), node2vec_method(), fastrp_method()});
    return all;
  }();
  return table;
}

const Method& find_method(const std::string& name) {
  const auto found = std::ranges::find(method_table(), name, &Method::name);
  if (found == method_table().end()) {
    fail<UsageError>("There is no method '{}'. Choose from: {}.", name, join(methods()));
  }
  return *found;
}

void refuse_negative_weights(const GraphData& graph, const std::string& name) {
  const auto negative = [](float weight) { return weight < 0; };
  const auto first = std::ranges::find_if(graph.links.weights, negative);
  if (first == graph.links.weights.end()) return;
  const Pair link = graph.links.ends[first - graph.links.weights.begin()];
  fail(
      "{} cannot use negative weights, and the graph has {} with one, such as '{}' - '{}' ({}). "
      "Pass --drop-negative to leave them out, or --method rrge, which models them.",
      name, counted(std::ranges::count_if(graph.links.weights, negative), "link"),
      graph.nodes[link.first], graph.nodes[link.second], *first);
}

void require_attributes_and_positive_weights(const GraphData& graph, const std::string& name) {
  refuse_negative_weights(graph, name);
  if (graph.attributes.count() == 0)
    fail("{} needs --attributes. keel and node2vec work on links alone.", name);
}

std::vector<std::string> methods() {
  std::vector<std::string> names;
  for (const Method& method : method_table()) names.push_back(method.name);
  return names;
}

OptionSpecs fit_options(const std::string& method) {
  OptionSpecs specs = {
      {.name = "method",
       .fallback = "keel",
       .help = "How to embed the graph",
       .choices = methods()},
      effort_option(),
      {"for", "",
       "Fit only what these jobs need: a list of vectors, links, labels, attributes and audit. "
       "By default, every job that the data allows"},
      {"trace", "", "Write the times of the phases to this file, in Chrome's trace format"},
      {"dim", 128, "Numbers in each node's vector", 2, 4096},
      {"epochs", 0, "Train exactly this long; 0 leaves it to the method", 0, 1e7},
      {"seed", 0, "One seed gives one result, at any number of threads", 0},
      {"threads", 0, "0 uses every core", 0, kMaxThreads},
      {.name = "device", .fallback = "cpu", .help = "Where to train", .choices = {"cpu", "cuda"}},
      {"tf32", true,
       "On a GPU, multiply dense matrices with 10 bits of precision, which is faster"},
      {"hold-back", true, "Hide a little data at first, to validate and calibrate on"},
      {"half", false, "Keep the nodes' vectors in half precision, for a smaller model file"},
  };
  std::ranges::copy(memory_options(), std::back_inserter(specs));
  std::ranges::move(find_method(method).options(), std::back_inserter(specs));
  return specs;
}

}  // namespace graphkeel

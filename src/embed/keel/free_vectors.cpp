#include "embed/keel/free_vectors.hpp"

#include <algorithm>
#include <cmath>

#include "core/effort.hpp"
#include "core/permutation.hpp"
#include "device/backend.hpp"
#include "embed/keel/keel.hpp"
#include "graph/attribute_coding.hpp"
#include "graph/locality.hpp"
#include "graph/pair_view.hpp"
#include "graphkeel/model.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

bool attributes_identify_nodes(const GraphData& graph, const Settings& settings,
                               const FreeVectorConfig& config) {
  const Csr& values = *graph.attributes.values;
  Array<double> bits(values.cols);  // first the holders
  for (Id attribute : values.columns) ++bits[attribute];
  for (Id j = 0; j < values.cols; ++j)
    bits[j] = graph.attributes.is_numeric(j) ? config.bits_of_a_number
                                             : std::log2(graph.size() / std::max(bits[j], 1.0));
  Array<double> of_node;
  for (Id node = 0; node < graph.size(); ++node) {
    if (!graph.attributes.describes(node)) continue;
    double& sum = of_node.emplace_back(0);
    graph.attributes.for_entries(node, [&](Id attribute, float) { sum += bits[attribute]; });
  }
  if (of_node.empty()) return false;
  const auto median = of_node.begin() + std::ssize(of_node) / 2;
  std::ranges::nth_element(of_node, median);
  return *median * (1 - settings.number("attribute-mask")) >=
         config.min_bits * std::log2(graph.size());
}

/// How well the cosine of the attributes tells links from random pairs.
double attribute_auc(const GraphData& graph, std::uint64_t seed, Index count) {
  Random random(seed, "free vectors");
  const Array<Pair> links = picked(graph.links.ends, sample(graph.link_rows(), count, random));
  const Array<Pair> others = draw_non_links(graph, count, random);
  const CodedAttributes coded = AttributeCoding(graph.attributes).coded(graph.attributes);
  const auto cosines = [&](std::span<const Pair> pairs) {
    Array<float> dots;
    for (const auto [a, b] : pairs) {
      if (graph.attributes.describes(a) && graph.attributes.describes(b))
        dots.push_back(coded.dot(a, b));
    }
    return dots;
  };
  const Array<float> linked = cosines(links);
  const Array<float> unlinked = cosines(others);
  return linked.empty() || unlinked.empty() ? 0.5 : auc(linked, unlinked);
}

/// Of a large graph, nodes that hang together.
GraphData pilot_graph(const GraphData& graph, const FreeVectorConfig& config,
                      const Context& context) {
  const Index size =
      std::clamp<Index>(graph.size() / 3, config.min_pilot_nodes, config.max_pilot_nodes);
  if (size >= graph.size()) return without_labels(graph);
  Array<Id> nodes = local_order(graph, context);
  nodes.resize(size);
  return without_labels(subgraph(graph, nodes));
}

bool pilot_does_without(const GraphData& graph, const Settings& settings,
                        const FreeVectorConfig& config, const Context& context) {
  const auto part = view_of(pilot_graph(graph, config, context));
  ValidationSet held =
      draw_validation_set(*part, {}, settings.integer("seed"), {},
                          {.share = config.hidden_share, .max_cases = config.max_hidden});
  if (held.links.empty()) return false;
  held.attributes = {};
  const Fold fold = plan_hold_out(part, std::move(held)).first;

  const auto auc_with = [&](const char* free_vectors) {
    const auto backend = make_cpu_backend(context);
    const Settings pilot({{"free-vectors", free_vectors},
                          {"dim", config.pilot_dim},
                          {"epochs", config.pilot_epochs},
                          {"seed", settings.integer("seed")}},
                         fit_options());
    const auto learner =
        keel_method().learner(fold.graph, pilot, {*backend, single_process(), context});
    for (Index epoch = 1; epoch <= config.pilot_epochs; ++epoch) learner->run_epoch(epoch);
    return learner->validate(fold, true).at("links");
  };
  const double noise = config.noise / std::sqrt(fold.held.links.positives.size());
  double with = 0;
  double without = 0;
  context.beside([&] { with = auc_with("all"); }, [&] { without = auc_with("none"); });
  return with < without + std::max(config.min_gain, noise);
}

bool attributes_suffice(const GraphData& graph, const Settings& settings,
                        const FreeVectorConfig& config, const Context& context) {
  if (!attributes_identify_nodes(graph, settings, config)) return false;
  const Index pairs = std::clamp<Index>(graph.size(), config.min_pairs, config.max_pairs);
  const double found = attribute_auc(graph, settings.integer("seed"), pairs);
  const double hidden = config.hidden_share * static_cast<double>(graph.link_count());
  if (hidden < static_cast<double>(config.min_hidden) || effort_of(settings) == Effort::quick)
    return found >= config.min_attribute_auc_alone;
  const double standard_error = 1 / std::sqrt(6 * static_cast<double>(pairs));  // at chance
  return found >= 0.5 + config.min_standard_errors * standard_error &&
         pilot_does_without(graph, settings, config, context);
}

}  // namespace

Options settle_free_vectors(const GraphData& graph, const Settings& settings,
                            const Context& context) {
  Options options = settings.values();
  if (settings.text("free-vectors") != "auto") return options;
  options["free-vectors"] =
      attributes_suffice(pair_view(graph), settings, {}, context) ? "none" : "all";
  return options;
}

Array<Id> nodes_with_free_vectors(const GraphData& graph, const Settings& settings) {
  const std::string& choice = settings.text("free-vectors");
  Array<Id> nodes = all_ids(graph.size());
  if (choice == "none" || (choice == "auto" && attributes_identify_nodes(graph, settings, {})))
    std::erase_if(nodes, [&](Id node) { return graph.attributes.describes(node); });
  return nodes;
}

}  // namespace graphkeel

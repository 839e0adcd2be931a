#include "embed/rrge/rrge.hpp"

#include "core/errors.hpp"
#include "embed/rrge/linear_learner.hpp"
#include "embed/rrge/network_learner.hpp"

namespace graphkeel {
namespace {

OptionSpecs pair_options(OptionSpecs own, int negatives, double rate = 5e-4) {
  const OptionSpecs shared = {
      {.name = "encoder",
       .fallback = "mlp",
       .help = "A network with Adam, or a matrix with L-BFGS",
       .choices = {"mlp", "linear"}},
      {"scale-attributes", true,
       "Standardise numbers, weigh words by their rarity, and level the rows' lengths"},
      {"negatives", negatives, "Negative samples for each link", 1, 100},
      {"ridge", "auto", "The linear encoder's penalty on |B|^2; auto scales it to the density"},
      {"width", 2000, "Units in a hidden layer", 1, 65536},
      {"depth", 2, "Hidden layers", 0, 16},
      {"batch", 64, "Links, nodes or walks in a step", 1, 65536},
      {"rate", rate, "The learning rate", 1e-6, 1},
      {"slow-after", 0,
       "The step at which the rate falls to a tenth; 0 is after ten passes over the links", 0},
      {"steps", 0, "Steps in an epoch, after which the network is validated; 0 gives 100 to 500", 0,
       1e6},
      {"patience", 3,
       "Epochs without a better validation score after which the best network is kept", 1, 1e6},
  };
  own.insert(own.end(), shared.begin(), shared.end());
  return own;
}

OptionSpecs rrge_options() {
  return pair_options(
      {{"gamma", "0.5",
        "Robustness of the loss, from 0 to 30, or auto to choose on validation data"},
       {.name = "second-sum",
        .fallback = "exact",
        .help = "Over every weight, or over one permutation of them",
        .choices = {"exact", "permuted"}},
       {"bins", 16, "The most distinct link weights; more are binned", 1, 256}},
      1);
}

OptionSpecs beta_ge_options() {
  return pair_options(
      {{"beta", "0.1",
        "Robustness of the loss, from 0 to 10, or auto to choose on validation data"}},
      1, /*rate=*/1e-4);
}

SearchGrid robustness_grid(const Settings& settings) {
  for (const std::string name : {"gamma", "beta"}) {
    if (!settings.values().contains(name) || settings.text(name) != "auto") continue;
    if (name == "gamma" && RrgeConfig(settings).linear) return {name, {"0.1", "1", "5", "30"}};
    return {name, {"0.1", "0.3", "0.5", "1"}};
  }
  return {};
}

Traits pair_traits(const GraphData& graph, const Settings& settings, int /*ranks*/) {
  const RrgeConfig config(settings);
  number_unless_auto(settings, "ridge", 1e3);
  const Index embeddings = Index{sizeof(float)} * graph.size() * config.dim;
  Traits traits{.embeds_from_attributes = graph.attributes.count() > 0,
                .runs_on_ranks = !config.linear,
                .search = robustness_grid(settings)};
  // L-BFGS keeps 25 copies of the parameters, and the network's best state is another three.
  traits.bytes = config.linear
                     ? 6 * bytes_to_train(linear_blocks(graph, config)) + PairTable::bytes(graph) +
                           4 * embeddings
                     : bytes_to_train(network_blocks(graph, settings)) * 8 / 5 + 2 * embeddings;
  traits.bytes += 16 * (graph.link_count() + graph.attributes.values->size());
  return traits;
}

std::unique_ptr<Learner> make_pair_learner(GraphPtr graph, const Settings& settings,
                                           const Resources& resources) {
  if (RrgeConfig(settings).linear)
    return make_learner<LinearLearner>(std::move(graph), settings, resources);
  return make_learner<NetworkLearner>(std::move(graph), settings, resources);
}

Matrix encode_pair_new_nodes(const NewNodeBatch& added) {
  const Attributes& attributes = added.grown.attributes;
  if (attributes.count() == 0) {
    fail<UsageError>(
        "This method embeds a new node from its attributes, and the model was fitted without any. "
        "--method keel can embed one from its links.");
  }
  const auto backend = make_cpu_backend(added.context);
  Parameters parameters(*backend, added.model.under("parameters/"));
  const bool scaled = added.model.span<std::uint8_t>("scaled_inputs", 1)[0] != 0;
  const DeviceCsr inputs(*backend, pair_inputs(added.grown, added.coding, scaled));
  Matrix vectors = encode_pair_inputs(*backend, parameters, inputs, added.nodes());
  added.forget_unknown(vectors, [&](Id node) { return attributes.values->count(node) > 0; });
  return vectors;
}

}  // namespace

std::vector<Method> rrge_methods() {
  const auto open = open_with<encode_pair_new_nodes>;
  const auto any_weights = [](const GraphData&, const std::string&) {};
  return {
      {"rrge", rrge_options, any_weights, pair_traits, make_pair_learner, open},
      {"beta-ge", beta_ge_options, refuse_negative_weights, pair_traits, make_pair_learner, open},
      {"ml-ge", [] { return pair_options({}, 1); }, refuse_negative_weights, pair_traits,
       make_pair_learner, open},
      {"sips", [] { return pair_options({}, 5); }, refuse_negative_weights, pair_traits,
       make_pair_learner, open},
  };
}

}  // namespace graphkeel

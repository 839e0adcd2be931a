#include "embed/walks/walk_methods.hpp"

#include "core/errors.hpp"
#include "embed/walks/skip_gram.hpp"

namespace graphkeel {
namespace {

OptionSpecs walk_options(OptionSpecs own, int length, double rate) {
  const OptionSpecs shared = {
      {"walk-length", length, "Nodes in a walk; an epoch has a walk from every node", 2, 10000},
      {"window", 10, "How far apart on a walk two nodes are still paired", 1, 1000},
      {"negatives", 5, "Negative samples for each link", 1, 100},
      {"batch", 32, "Walks in a step", 1, 65536},
      {"rate", rate, "The learning rate", 1e-6, 1},
  };
  own.insert(own.end(), shared.begin(), shared.end());
  return own;
}

OptionSpecs node2vec_options() {
  return walk_options({{"p", 1.0, "Above 1, a walk seldom steps back", 0.03, 32},
                       {"q", 1.0, "Above 1, a walk stays near; below 1, it explores", 0.03, 32}},
                      80, 0.1);
}

OptionSpecs attri2vec_options() {
  return walk_options({{.name = "mapping",
                        .fallback = "identity",
                        .help = "The function of the weighted attributes",
                        .choices = mapping_names()}},
                      100, 0.05);
}

Traits walk_traits(const GraphData& graph, const Settings& settings, int /*ranks*/) {
  const bool own = settings.text("method") == "attri2vec";
  const Index d = settings.integer("dim");
  if (own && settings.text("mapping") == "fourier" && d % 2 != 0)
    fail<UsageError>("--mapping fourier needs an even --dim, not {}.", d);
  const Index per_position =
      16 * d + 12 * (2 * settings.integer("window") + settings.integer("negatives"));
  return {.bytes = bytes_to_train(skip_gram_blocks(graph, settings)) + 4 * d * graph.size() +
                   32 * graph.link_count() +
                   per_position * settings.integer("batch") * settings.integer("walk-length"),
          .embeds_from_attributes = own};
}

Matrix encode_attri2vec_new_nodes(const NewNodeBatch& added) {
  const auto backend = make_cpu_backend(added.context);
  Tensors weights;
  weights.set("inputs", Matrix(added.model.matrix("parameters/inputs")));
  Parameters parameters(*backend, weights);
  const Attributes& attributes = added.grown.attributes;
  const DeviceCsr inputs(*backend, added.coding.flags_and_numbers(attributes));
  const auto mapping = static_cast<Mapping>(added.model.span<std::uint8_t>("mapping", 1)[0]);
  Matrix vectors = MappedInputs::encode(*backend, parameters, inputs, mapping, added.nodes());
  added.forget_unknown(vectors, [&](Id node) { return attributes.values->count(node) > 0; });
  return vectors;
}

Matrix refuse_new_nodes(const NewNodeBatch& /*added*/) {
  fail<UsageError>(
      "node2vec has a vector only for the nodes that it was fitted on. Fit with --method keel to "
      "embed new ones.");
}

}  // namespace

Method attri2vec_method() {
  return {"attri2vec",
          attri2vec_options,
          require_attributes_and_positive_weights,
          walk_traits,
          make_learner<SkipGramLearner>,
          open_with<encode_attri2vec_new_nodes>};
}

Method node2vec_method() {
  return {"node2vec",
          node2vec_options,
          refuse_negative_weights,
          walk_traits,
          make_learner<SkipGramLearner>,
          open_with<refuse_new_nodes>};
}

}  // namespace graphkeel

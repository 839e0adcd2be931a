#include "methods/keel/network.hpp"

#include <cmath>

namespace graphkeel {

std::vector<Block> keel_blocks(const GraphData& graph, const Reading& reading,
                               const Recipe& recipe) {
  const Index d = recipe.dim;
  const Index f = graph.attributes.count();
  const Index c = graph.labels.count();
  const Index table = std::ssize(reading.table);
  const auto inverse_root = [](Index count) { return 1 / std::sqrt(static_cast<float>(count)); };
  const float small = tune("init", 1) * inverse_root(f + table);
  return {
      {"attribute_vectors", f, d, 0, small, recipe.decay},
      {"node_table", table, d, 0, small, recipe.decay},
      {"hop_mix", recipe.hops + 1, d, 1 / static_cast<float>(recipe.hops + 1)},
      {"popularity_direction", 1, d, 0, inverse_root(d)},
      {"link_scale", 1, 1, tune("tau", 5)},
      {"link_bias", 1, 1, tune("bias", -1.5F)},
      {"attribute_head", f, d, 0, inverse_root(d), recipe.head_decay},
      {"attribute_bias", 1, f},
      {"label_head", c, d, 0, inverse_root(d), tune("ldecay", 0)},
      {"label_bias", 1, c},
      {"own_label_head", f, c, 0, 0, tune("odecay", 0)},
  };
}

Network::Network(Backend& backend, Parameters& parameters, const Recipe& recipe,
                 const GraphData& graph, const Reading& reading)
    : backend_(backend),
      recipe_(recipe),
      encoder_(backend, parameters, recipe, graph, reading),
      links_(backend, parameters, recipe, graph, reading.link_strengths(graph)),
      losses_(backend, 3) {
  if (graph.attributes.values.size() > 0)
    attributes_.emplace(backend, parameters, recipe, graph.attributes, reading.coding);
  if (graph.labels.of_node.size() > 0) labels_.emplace(backend, parameters, recipe, graph, reading);
}

Scores Network::add_gradient(Index epoch) {
  const Draws draws{recipe_.seed, stream_key("keel"), static_cast<std::uint32_t>(epoch)};
  backend_.zero(losses_.column());
  const Encoded encoded = encoder_.forward_masked(links_.hide(recipe_.link_mask, draws), draws);
  links_.add_loss(encoded, draws, losses_.data());
  if (attributes_) attributes_->add_loss(encoded, encoder_.shown(), draws, losses_.data() + 1);
  if (labels_) labels_->add_loss(encoded, draws, losses_.data() + 2);
  links_.update_trust(encoded, recipe_.trust && epoch > recipe_.warm_up);
  encoder_.backward();

  const std::vector<float> losses = losses_.download();
  Scores named = {{"links", losses[0]}};
  if (attributes_) named["attributes"] = losses[1];
  if (labels_) named["labels"] = losses[2];
  return named;
}

Tensors Network::embed(const Buffer<float>& values) {
  const Encoded encoded = encoder_.forward(values, links_.hide(0, {}));
  Tensors embedded;
  embedded.set("embeddings", download(backend_, encoded.unit));
  embedded.set("popularity", download(backend_, {encoded.popularity, 1, encoded.unit.rows}));
  return embedded;
}

void Network::set_guesses(std::span<const Id> guesses) {
  if (labels_) labels_->set_guesses(guesses);
}

}  // namespace graphkeel

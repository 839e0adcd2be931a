#include "methods/keel/network.hpp"

#include <algorithm>
#include <cmath>

#include "core/permutation.hpp"
#include "graph/locality.hpp"

namespace graphkeel {

namespace {

std::vector<Id> inner_link_numbers(const GraphData& graph, std::span<const Id> inner,
                                   const GraphData& renumbered) {
  const Csr upper = Csr::from_cells(graph.size(), graph.size(), renumbered.links);
  std::vector<Id> numbers;
  numbers.reserve(graph.links.size());
  for (const Pair link : graph.links) {
    const auto [a, b] = ordered({inner[link.first], inner[link.second]});
    const auto row = upper.row(a);
    numbers.push_back(
        static_cast<Id>(upper.offsets[a] + (std::ranges::lower_bound(row, b) - row.begin())));
  }
  return numbers;
}

/// Row i goes to row order[i], a block at a time so that no second copy is needed.
Matrix download_rows(Backend& backend, ConstView from, std::span<const Id> order) {
  constexpr Index kBlock = 1024;
  Matrix host(from.rows, from.cols);
  for (Index first = 0; first < from.rows; first += kBlock) {
    const Matrix block = download(backend, from.slice(first, std::min(kBlock, from.rows - first)));
    for (Index i = 0; i < block.rows(); ++i)
      std::copy_n(block.row(i), from.cols, host.row(order[first + i]));
  }
  return host;
}

Tensors each_picked(const Tensors& tensors, std::span<const Id> positions) {
  Tensors all;
  for (const auto& [name, tensor] : tensors.all())
    all.set(name, picked(tensors.span<float>(name, std::ssize(positions)), positions));
  return all;
}

}  // namespace

std::vector<Block> keel_blocks(const GraphData& graph, const KeelInputs& inputs,
                               const Recipe& recipe) {
  const Index d = recipe.dim;
  const Index f = graph.attributes.count();
  const Index c = graph.labels.count();
  const Index table = std::ssize(inputs.table);
  const auto inverse_root = [](Index count) { return 1 / std::sqrt(static_cast<float>(count)); };
  const float small = inverse_root(f + table);
  return {
      {"attribute_vectors", f, d, 0, small},
      {"node_table", table, d, 0, small},
      {"hop_mix", recipe.hops + 1, d, 1 / static_cast<float>(recipe.hops + 1)},
      {"popularity_direction", 1, d, 0, inverse_root(d)},
      {"link_scale", 1, 1, 5},
      {"link_bias", 1, 1, -1.5F},
      {"attribute_head", f, d, 0, inverse_root(d)},
      {"attribute_bias", 1, f},
      {"label_head", c, d, 0, inverse_root(d), /*decay=*/2},
      {"label_bias", 1, c},
      // A large epsilon keeps Adam from moving a word seen once as far as a common one.
      {.name = "own_label_head", .rows = f, .cols = c, .epsilon = 5e-3F},
  };
}

Network::Network(Backend& backend, Parameters& parameters, const Recipe& recipe,
                 const GraphData& graph, const KeelInputs& inputs)
    : backend_(backend),
      recipe_(recipe),
      order_(local_order(graph)),
      inner_(inverse_of(order_)),
      graph_(subgraph(graph, order_)),
      inner_links_(inner_link_numbers(graph, inner_, graph_)),
      encoder_(backend, parameters, recipe, graph_, inputs.coding.inputs(graph_.attributes),
               inputs.table_inputs(graph.size()).rows_at(order_)),
      links_(backend, parameters, recipe, graph_, inputs.link_strengths(graph_)),
      losses_(backend, 4) {
  if (graph.attributes.values.size() > 0)
    attributes_.emplace(backend, parameters, recipe, graph_.attributes, inputs.coding);
  if (graph.labels.of_node.size() > 0) labels_.emplace(backend, parameters, recipe, graph_, inputs);
  graph_ = {.labels = std::move(graph_.labels)};  // the rest is on the device now
}

Scores Network::add_gradient(Index epoch) {
  const Draws draws{recipe_.seed, stream_key("keel"), static_cast<std::uint32_t>(epoch)};
  backend_.zero(losses_.column());
  const Encoded encoded = encoder_.forward_masked(links_.hide(recipe_.link_mask, draws), draws);
  // The two tasks that need dense products over all nodes take turns, and Adam's momentum
  // bridges the gaps.
  const bool ranking = epoch % 2 == 0;
  const bool labelling = labels_ && !ranking;
  links_.add_loss(encoded, draws, losses_.data(), ranking ? losses_.data() + 1 : nullptr);
  if (attributes_) attributes_->add_loss(encoded, encoder_.shown(), draws, losses_.data() + 2);
  if (labelling) labels_->add_loss(encoded, draws, losses_.data() + 3);
  links_.update_trust(encoded, recipe_.trust && epoch > recipe_.warm_up);
  encoder_.backward();

  const std::vector<float> losses = losses_.download();
  Scores named = {{"links", losses[0]}};
  if (ranking) named["ranking"] = losses[1];
  if (attributes_) named["attributes"] = losses[2];
  if (labelling) named["labels"] = losses[3];
  return named;
}

Tensors Network::embed(const Buffer<float>& values) {
  const Encoded encoded = encoder_.forward(values, links_.hide(0, {}));
  Tensors embedded;
  embedded.set("embeddings", download_rows(backend_, encoded.unit, order_));
  embedded.set("popularity",
               download_rows(backend_, {encoded.popularity, encoded.unit.rows, 1}, order_));
  return embedded;
}

Tensors Network::link_state() const { return each_picked(links_.state(), inner_links_); }

void Network::set_link_state(const Tensors& state) {
  links_.restore(each_picked(state, inverse_of(inner_links_)));
}

void Network::set_guesses(std::span<const Id> guesses) {
  if (labels_) labels_->set_guesses(picked(guesses, order_));
}

}  // namespace graphkeel

#include "methods/keel/train/network.hpp"

#include <algorithm>
#include <cmath>

#include "core/permutation.hpp"
#include "distributed/column_split.hpp"
#include "graph/locality.hpp"
#include "math/matrix_cells.hpp"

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

Tensors each_picked(const Tensors& tensors, std::span<const Id> positions) {
  Tensors all;
  for (const auto& [name, tensor] : tensors.all())
    all.set(name, picked(tensors.span<float>(name, std::ssize(positions)), positions));
  return all;
}

}  // namespace

std::vector<Block> keel_blocks(const GraphData& graph, const KeelInputs& inputs,
                               const KeelConfig& config) {
  const Index d = config.dim;
  const Index f = graph.attributes.count();
  const Index c = graph.labels.count();
  const Index table = std::ssize(inputs.table);
  const auto inverse_root = [](Index count) { return 1 / std::sqrt(static_cast<float>(count)); };
  const float small = inverse_root(f + table);
  std::vector<Block> blocks = {
      {"attribute_vectors", f, d, 0, small},
      {"node_table", table, d, 0, small},
      {"hop_mix", config.hops + 1, d, 1 / static_cast<float>(config.hops + 1)},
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
  for (Block& block : blocks) {
    block.split = !block.name.ends_with("_bias") && block.name != "link_scale" &&
                  block.name != "own_label_head";
  }
  return blocks;
}

Network::Network(Backend& backend, Parameters& parameters, const KeelConfig& config,
                 const GraphData& graph, const KeelInputs& inputs)
    : backend_(backend),
      config_(config),
      order_(local_order(graph)),
      inner_(inverse_of(order_)),
      graph_(subgraph(graph, order_)),
      inner_links_(inner_link_numbers(graph, inner_, graph_)),
      encoder_(backend, parameters, config, graph_, inputs.coding.inputs(graph_.attributes),
               inputs.table_inputs(graph.size()).rows_at(order_)),
      links_(backend, parameters, config, graph_, inputs.link_strengths(graph_)),
      sums_(backend, 7) {
  if (graph.attributes.values.size() > 0)
    attributes_.emplace(backend, parameters, config, graph_.attributes, inputs.coding);
  if (graph.labels.of_node.size() > 0) labels_.emplace(backend, parameters, config, graph_, inputs);
  graph_ = {.labels = std::move(graph_.labels)};  // the rest is on the device now
}

Network::Report Network::add_gradient(Index epoch, const ByTask& weights, bool with_squares,
                                      const std::function<void()>& then) {
  const CounterRng rng{config_.seed, stream_key("keel"), static_cast<std::uint32_t>(epoch)};
  // The two tasks that need dense products over all nodes take turns, and Adam's momentum
  // bridges the gaps.
  const bool ranking = epoch % 2 == 0;
  const bool labelling = labels_ && !ranking;
  float* losses = sums_.data();
  float* squares = losses + 4;
  encoder_.make_room();
  backend_.step([&] {
    backend_.zero(sums_.column());
    const Encoded encoded = encoder_.forward_masked(links_.hide(config_.link_mask, rng), rng);
    const View all = encoded.d_unit;
    links_.add_loss(encoded, rng, weights[0], losses, ranking ? losses + 1 : nullptr);
    if (with_squares) backend_.for_cells(all, SumSquares{all}, {squares});
    const auto add_task = [&](Index task, const auto& add_loss) {
      if (!with_squares) return add_loss(encoded);
      Encoded apart = encoded;
      apart.d_unit.data = encoded.scratch;
      backend_.zero(apart.d_unit);
      add_loss(apart);
      backend_.for_cells(all, SumSquares{apart.d_unit}, {squares + task});
      backend_.for_cells(all, Axpby{1, apart.d_unit, 1, all});
    };
    if (attributes_)
      add_task(1, [&](const Encoded& to) {
        attributes_->add_loss(to, encoder_.shown(), rng, weights[1], losses + 2);
      });
    if (labelling)
      add_task(2, [&](const Encoded& to) { labels_->add_loss(to, rng, weights[2], losses + 3); });
    if (with_squares) config_.comm->sum({squares, 1, 3});
    links_.update_trust(encoded, config_.trust && epoch > config_.warm_up);
    encoder_.backward();
    if (then) then();
  });

  const std::vector<float> sums = sums_.download();
  Report report{{{"links", sums[0] / weights[0]}}, {sums[4], sums[5], sums[6]}};
  if (ranking) report.losses["ranking"] = sums[1] / weights[0];
  if (attributes_) report.losses["attributes"] = sums[2] / weights[1];
  if (labelling) report.losses["labels"] = sums[3];
  return report;
}

Tensors Network::embed(const Buffer<float>& values) {
  constexpr Index kWorthFreeing = 1
                                  << 22;  // floats; below it, fresh pages cost more than they save
  encoder_.make_room();
  const Encoded encoded = encoder_.forward(values, links_.hide(0, {}));
  if (encoded.unit.size() > kWorthFreeing) encoder_.keep_only_output();
  Tensors embedded;
  embedded.set("embeddings",
               gather_columns(backend_, *config_.comm, encoded.unit, config_.dim, order_));
  embedded.set("popularity", gather_columns(backend_, single_process(),
                                            {encoded.popularity, encoded.unit.rows, 1}, 1, order_));
  return embedded;
}

Tensors Network::link_state() const { return each_picked(links_.state(), inner_links_); }

void Network::set_link_state(const Tensors& state) {
  links_.restore(each_picked(state, inverse_of(inner_links_)));
}

void Network::set_pseudo_labels(std::span<const Id> pseudo_labels) {
  if (labels_) labels_->set_pseudo_labels(picked(pseudo_labels, order_));
}

}  // namespace graphkeel

#include "embed/keel/train/network.hpp"

#include <algorithm>
#include <cmath>

#include "core/permutation.hpp"
#include "device/functors/matrix_cells.hpp"

namespace graphkeel {
namespace {

/// A host copy in which row i has become row order[i].
Matrix in_own_order(Backend& backend, ConstView rows, std::span<const Id> order) {
  constexpr Index kBlock = 1024;  // rows at a time, so that no second copy is needed
  Matrix whole(rows.rows, rows.cols);
  for (Index first = 0; first < rows.rows; first += kBlock) {
    const Matrix block = download(backend, rows.slice(first, std::min(kBlock, rows.rows - first)));
    for (Index i = 0; i < block.rows(); ++i)
      std::copy_n(block.row(i), rows.cols, whole.row(order[first + i]));
  }
  return whole;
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
  const float head = inverse_root(d);
  using enum Axis;
  return {
      {.name = "attribute_vectors", .rows = f, .cols = d, .spread = small, .row_axis = attributes},
      {.name = kNodeTable, .rows = table, .cols = d, .spread = small, .row_axis = nodes},
      {.name = "hop_mix",
       .rows = config.hops + 1,
       .cols = d,
       .centre = 1 / static_cast<float>(config.hops + 1)},
      {.name = "popularity_direction", .rows = 1, .cols = d, .spread = head},
      {.name = "link_scale", .rows = 1, .cols = 1, .centre = 5},
      {.name = "link_bias", .rows = 1, .cols = 1, .centre = -1.5F},
      {.name = "attribute_head", .rows = f, .cols = d, .spread = head, .row_axis = attributes},
      {.name = "attribute_bias", .rows = 1, .cols = f, .col_axis = attributes},
      {.name = "label_head", .rows = c, .cols = d, .spread = head, .decay = 2, .row_axis = labels},
      {.name = "label_bias", .rows = 1, .cols = c, .col_axis = labels},
      // A large epsilon keeps Adam from moving a word seen once as far as a common one.
      {.name = "own_label_head",
       .rows = f,
       .cols = c,
       .epsilon = 5e-3F,
       .row_axis = attributes,
       .col_axis = labels},
  };
}

Network::Network(Backend& backend, Parameters& parameters, const KeelConfig& config,
                 LocalGraph graph, const KeelInputs& inputs)
    : backend_(backend),
      config_(config),
      order_(graph.nodes),
      link_rows_(std::move(graph.link_rows)),
      table_rows_(graph.table_rows),
      encoder_(backend, parameters, config, graph, inputs),
      links_(backend, parameters, config, graph),
      tasks_{&links_} {
  if (!graph.cut.pairs.empty()) tasks_.push_back(&cut_.emplace(backend, parameters, config, graph));
  if (graph.attributes.entry_count() > 0)
    tasks_.push_back(
        &attributes_.emplace(backend, parameters, config, graph.attributes, inputs.coding));
  if (graph.labels.of_node.size() > 0)
    tasks_.push_back(&labels_.emplace(backend, parameters, config, graph, inputs));
  totals_ = {backend, std::ssize(tasks_)};
}

Network::Report Network::add_gradient(Step at, const Scores& weights, bool with_norms,
                                      const std::function<void()>& then) {
  const CounterRng rng{config_.seed, stream_key("keel") + static_cast<std::uint32_t>(at.batch),
                       static_cast<std::uint32_t>(at.number)};
  const auto step_of = [&](const Task* task) {
    return TaskStep{rng, at.number % 2 == 0, static_cast<float>(weights.at(task->name()))};
  };
  encoder_.make_room();
  totals_.upload(std::vector<TaskTotals>(tasks_.size()));
  backend_.step([&] {
    const Encoded encoded = encoder_.forward_masked(links_.hide(config_.link_mask, rng), rng);
    for (std::size_t t = 0; t < tasks_.size(); ++t) {
      const TaskStep step = step_of(tasks_[t]);
      if (!tasks_[t]->runs_in(step)) continue;
      TaskTotals* totals = totals_.data() + t;
      // To be measured, a gradient that adds to others is first taken apart from them.
      const bool apart = with_norms && t > 0;
      Encoded own = encoded;
      if (apart) {
        own.d_unit.data = encoded.scratch;
        backend_.zero(own.d_unit);
      }
      tasks_[t]->add_loss(own, step, totals);
      if (!with_norms) continue;
      backend_.for_cells(own.d_unit, SumSquares{own.d_unit}, {&totals->grad_norm_squared});
      if (apart) backend_.for_cells(own.d_unit, Axpby{1, own.d_unit, 1, encoded.d_unit});
    }
    links_.update_trust(encoded,
                        config_.trust && at.number > config_.warm_up * config_.steps_on_a_batch);
    encoder_.backward();
    if (then) then();
  });

  const Array<TaskTotals> totals = totals_.download();
  Report report;
  for (std::size_t t = 0; t < tasks_.size(); ++t) {
    const TaskStep step = step_of(tasks_[t]);
    if (!tasks_[t]->runs_in(step)) continue;
    report.losses.merge(tasks_[t]->losses(step, totals[t]));
    report.grad_norms_squared[tasks_[t]->name()] += totals[t].grad_norm_squared;
  }
  return report;
}

Tensors Network::embed(const Buffer<float>& values) {
  // In floats. Below it, fresh pages cost more than they save.
  constexpr Index kWorthFreeing = 1 << 22;
  encoder_.make_room();
  const Encoded encoded = encoder_.forward(values, links_.hide(0, {}));
  if (encoded.unit.size() > kWorthFreeing) encoder_.keep_only_output();
  Tensors embedded;
  embedded.set("embeddings", in_own_order(backend_, encoded.unit, order_));
  embedded.set("popularity",
               in_own_order(backend_, {encoded.popularity, encoded.unit.rows, 1}, order_));
  return embedded;
}

View Network::encode(const Buffer<float>& values) {
  encoder_.forward(values, links_.hide(0, {}));
  return encoder_.output();
}

LinkState Network::link_state(const Context& context) const {
  LinkState state = LinkState::untrained(table_rows_);
  read_link_state(state, context);
  return state;
}

void Network::read_link_state(LinkState& state, const Context& context) const {
  const LinkState inner = links_.state();
  context.for_each(std::ssize(link_rows_), 16384, [&](Index k) {
    state.trust[link_rows_[k]] = inner.trust[k];
    state.score_sum[link_rows_[k]] = inner.score_sum[k];
    state.score_mass[link_rows_[k]] = inner.score_mass[k];
  });
}

void Network::set_link_state(const LinkState& state) {
  links_.restore({picked(state.trust, link_rows_), picked(state.score_sum, link_rows_),
                  picked(state.score_mass, link_rows_)});
}

void Network::fix_trust(std::span<const float> of_rows) {
  if (!of_rows.empty()) links_.fix_trust(picked(of_rows, link_rows_));
}

void Network::set_pseudo_labels(std::span<const Id> pseudo_labels) {
  if (labels_ && !pseudo_labels.empty()) labels_->set_pseudo_labels(picked(pseudo_labels, order_));
}

}  // namespace graphkeel

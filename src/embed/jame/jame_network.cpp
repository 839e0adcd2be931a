#include "embed/jame/jame_network.hpp"

#include <algorithm>
#include <numeric>

#include "device/functors/batch_items.hpp"
#include "device/functors/matrix_cells.hpp"
#include "embed/common/truths.hpp"
#include "learn/nn/target_objective.hpp"

namespace graphkeel {
namespace {

constexpr Index kOnesForANode = 96;

bool reads_attributes(const GraphData& graph, const Settings& settings) {
  return settings.flag("read-attributes") && graph.attributes.count() > 0;
}

/// With the self loop.
Array<Index> neighbour_slots(const GraphData& graph) {
  Array<Index> slots(graph.size(), 1);
  for (const auto [a, b] : graph.links.ends) {
    ++slots[a];
    ++slots[b];
  }
  for (Index& count : slots)
    count = chunk_count(count, part_count(count, JameEncoder::kMaxNeighbours));
  return slots;
}

Index sum_of_largest(Array<Index> values, Index count) {
  const auto end = values.begin() + std::min(count, std::ssize(values));
  std::partial_sort(values.begin(), end, values.end(), std::greater());
  return std::accumulate(values.begin(), end, Index{0});
}

}  // namespace

std::vector<Block> jame_blocks(const GraphData& graph, const Settings& settings) {
  const Index s = settings.integer("hidden");
  const Index d = settings.integer("dim");
  std::vector<Block> blocks;
  const auto add_encoder = [&](const std::string& name, Index inputs, Axis axis) {
    add_biased(blocks, {.name = name + "0",
                        .rows = inputs,
                        .cols = s,
                        .spread = spread_for(inputs + s),
                        .update = Update::adam_on_used_rows,
                        .row_axis = axis});
    add_biased(blocks, {name + "1", s, s, 0, spread_for(2 * s)});
  };
  const auto add_decoder = [&](const std::string& name, Index targets, Axis axis) {
    Block vectors{.name = name,
                  .rows = targets,
                  .cols = d,
                  .spread = spread_for(targets + d),
                  .update = Update::adam_on_used_rows,
                  .row_axis = axis};
    blocks.push_back(vectors);
    blocks.push_back({.name = name + "_bias",
                      .rows = targets,
                      .cols = 1,
                      .update = vectors.update,
                      .row_axis = axis});
  };
  add_encoder("structure", graph.size(), Axis::nodes);
  add_biased(blocks, {"shared", s, d, 0, spread_for(s + d)});
  add_decoder("link_decoder", graph.size(), Axis::nodes);
  if (const Index f = graph.attributes.count(); f > 0) {
    const bool own = reads_attributes(graph, settings);
    add_encoder("attribute", own ? f : graph.size(), own ? Axis::attributes : Axis::nodes);
    add_decoder("attribute_decoder", f, Axis::attributes);
  }
  if (const Index c = graph.labels.count(); c > 0) {
    add_encoder("label", graph.size(), Axis::nodes);
    add_biased(blocks, {.name = "label_decoder",
                        .rows = d,
                        .cols = c,
                        .spread = spread_for(d + c),
                        .col_axis = Axis::labels});
  }
  return blocks;
}

JameNetwork::JameNetwork(Backend& backend, Parameters& parameters, TaskWeights& weights,
                         const GraphData& graph, const AttributeCoding& coding,
                         const Settings& settings)
    : backend_(backend),
      parameters_(parameters),
      weights_(weights),
      labels_(graph.labels),
      batch_(settings.integer("batch")),
      attribute_weight_(settings.real("attribute-weight")),
      slot_counts_(neighbour_slots(graph)),
      max_slots_(sum_of_largest(slot_counts_, batch_)),
      inputs_(backend, graph, coding, graph.size(), reads_attributes(graph, settings)),
      first_(backend, parameters, "structure0", inputs_.spread, max_slots_, Activation::relu,
             JameEncoder::kMaxNeighbours),
      encoder_(backend, parameters, inputs_, first_.width(), batch_),
      links_(backend, link_truth(graph, adjacency(graph)), batch_, kOnesForANode,
             settings.integer("zeros")),
      order_(backend, graph.size()),
      device_slot_starts_(backend, graph.size() + 1),
      single_labels_(backend, graph.size()),
      label_masses_(backend, graph.size()),
      offsets_(backend, batch_ + 1),
      slot_numbers_(backend, all_ids(max_slots_)),
      neighbours_(backend, max_slots_),
      neighbour_weights_(backend, max_slots_),
      around_(backend, batch_, first_.width()),
      d_around_(backend, batch_, first_.width()),
      d_task_(backend, batch_, encoder_.width()) {
  if (graph.attributes.count() > 0)
    attributes_.emplace(backend, attribute_truth(graph.attributes, coding), batch_, kOnesForANode,
                        settings.integer("zeros"));
  if (graph.labels.count() > 0)
    label_decoder_.emplace(backend, parameters, "label_decoder", encoder_.width(), batch_,
                           Activation::identity);
}

void JameNetwork::set_order(const Array<Id>& order) {
  order_.upload(order);
  const Csr labels = labels_.of_node.rows_at(order);
  slot_starts_ = labelled_before_ = {0};
  for (Index k = 0; k < labels.rows(); ++k) {
    slot_starts_.push_back(slot_starts_.back() + slot_counts_[order[k]]);
    labelled_before_.push_back(labelled_before_.back() + (labels.count(k) > 0 ? 1 : 0));
  }
  device_slot_starts_.upload(slot_starts_);
  Array<Id> single(order.size());
  Array<float> masses(order.size());
  for (Index k = 0; k < labels.rows(); ++k) {
    if (labels.count(k) == 0) continue;
    const Index first = k / batch_ * batch_;
    single[k] = labels.row(k)[0];
    masses[k] = 1 / static_cast<float>(labelled_before_[std::min(first + batch_, labels.rows())] -
                                       labelled_before_[first]);
  }
  single_labels_.upload(single);
  label_masses_.upload(masses);
  ordered_labels_.emplace(backend_, labels);
}

View JameNetwork::gather_neighbours(Share own, const CounterRng& rng) {
  backend_.for_items(
      own.count, ListNeighbours{inputs_.propagation.view(), order_.data() + own.first,
                                device_slot_starts_.data() + own.first, JameEncoder::kMaxNeighbours,
                                rng.of("neighbours"), offsets_.data(), neighbours_.data(),
                                neighbour_weights_.data()});
  const Index slots = slot_starts_[own.first + own.count] - slot_starts_[own.first];
  const View hidden = first_.forward(neighbours_.data(), slots, rng.of("second neighbours"));
  const View around = around_.slice(0, own.count);
  backend_.sparse_product({{own.count, offsets_.data(), offsets_.data() + 1, slot_numbers_.data(),
                            neighbour_weights_.data()},
                           hidden,
                           around});
  return around;
}

void JameNetwork::neighbours_backward(ConstView d_around) {
  backend_.zero(first_.grads());
  backend_.scatter({{d_around.rows, offsets_.data(), offsets_.data() + 1, slot_numbers_.data(),
                     neighbour_weights_.data()},
                    d_around,
                    first_.grads()});
  first_.backward();
}

void JameNetwork::hand_over(Index task, Index rows) {
  const View gradient = d_task_.slice(0, rows);
  if (weights_.wants_norms())
    backend_.for_cells(gradient, SumSquares{gradient}, {weights_.squares(task)});
  backend_.for_cells(gradient, Axpby{1, gradient, task == 0 ? 0.0F : 1.0F, encoder_.grads()});
}

void JameNetwork::decode(SampledDecoder& decoder, const std::string& name, Index task,
                         SampledDecoder::Batch batch) {
  const auto targets = [&](const std::string& block) {
    return TargetVectors{parameters_.value(block), parameters_.gradient(block),
                         parameters_.used(block)};
  };
  batch.rng = batch.rng.of(name.c_str());
  batch.targets = targets(name);
  batch.biases = targets(name + "_bias");
  batch.weight = weights_.weight(task);
  backend_.zero(d_task_);
  decoder.add_loss(batch, d_task_.slice(0, batch.anchors.rows), weights_.loss(task));
  hand_over(task, batch.anchors.rows);
}

void JameNetwork::decode_labels(Share batch, Share own, ConstView embeddings) {
  constexpr Index kTask = 2;
  const Index labelled =
      labelled_before_[batch.first + batch.count] - labelled_before_[batch.first];
  if (labelled == 0) return;
  const View logits = label_decoder_->forward(embeddings);
  const SparseView all = ordered_labels_->view();
  const Targets targets{{own.count, all.begin + own.first, all.end + own.first, all.columns},
                        1 / static_cast<float>(labelled),
                        single_labels_.data() + own.first,
                        label_masses_.data() + own.first};
  objective_for(labels_).gradient(backend_, logits, targets, weights_.loss(kTask));
  const View grads = label_decoder_->grads();
  backend_.for_cells(grads, Axpby{1, logits, 0, grads});
  backend_.for_cells(grads, ScaleBy{weights_.weight(kTask), grads});
  label_decoder_->backward(d_task_.slice(0, own.count));
  hand_over(kTask, own.count);
}

void JameNetwork::add_gradient(Share batch, Share own, const CounterRng& rng) {
  const Id* nodes = order_.data() + own.first;
  const View embeddings = encoder_.forward(nodes, gather_neighbours(own, rng));
  SampledDecoder::Batch rows{nodes, embeddings, 1 / static_cast<float>(batch.count), rng};
  decode(links_, "link_decoder", 0, rows);
  rows.row_mass *= attribute_weight_;
  if (attributes_) decode(*attributes_, "attribute_decoder", 1, rows);
  if (label_decoder_) decode_labels(batch, own, embeddings);
  const View d_around = d_around_.slice(0, own.count);
  encoder_.backward(d_around);
  neighbours_backward(d_around);
}

}  // namespace graphkeel

#include "embed/keel/predict/label_ensemble.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/permutation.hpp"
#include "device/backend.hpp"
#include "learn/statistics/conditional_logit.hpp"
#include "learn/statistics/metrics.hpp"

#include "embed/features/propagated.hpp"
#include "learn/nn/target_objective.hpp"

namespace graphkeel {

Array<float> default_label_mix() { return {0.5F, 0.25F, 0.25F, 0}; }

LabelEnsemble::LabelEnsemble(const GraphData& graph, const KeelModel& model, const Context& context)
    : graph_(graph),
      embedding_(graph.size(), graph.labels.count()),
      own_(graph.size(), graph.labels.count()) {
  const auto backend = make_cpu_backend(context);
  backend->gemm({model.embedded.unit, transpose(model.label_head), embedding_, Write::replace,
                 kHeadScale, model.label_bias.data});
  model.inputs.own_head_inputs(graph.attributes, context)
      .multiply(model.own_label_head, own_, context);

  Matrix belief(embedding_.view());
  objective_for(graph.labels).to_predictions(belief, context);
  const Csr links = adjacency(graph, model.link_weights(graph), context);
  const auto set_known = [&](Matrix& rows) {
    for (Id i = 0; i < graph.size(); ++i) {
      if (graph.labels.of_node.count(i) > 0) std::fill_n(rows.row(i), rows.cols(), 0.0F);
      for (Id label : graph.labels.of_node.row(i)) rows(i, label) = 1;
    }
  };
  set_known(belief);
  constexpr float kDoubt = 0.2F;        // a link that says nothing, beside the real ones
  constexpr float kSmallShare = 0.05F;  // below it, the logarithm flattens out
  neighbours_ = neighbour_means(links, belief, kDoubt, context);
  context.for_each(graph.size(), 256, [&](Index i) {
    for (float& share : std::span(neighbours_.row(i), neighbours_.cols()))
      share = std::log(1 + share / kSmallShare);
  });
}

std::array<float, LabelEnsemble::kMixSize> LabelEnsemble::component_logits(Index node,
                                                                           Index label) const {
  return {embedding_(node, label), own_(node, label), neighbours_(node, label), 1};
}

Matrix LabelEnsemble::components(std::span<const Id> nodes) const {
  const Index labels = graph_.labels.count();
  Matrix logits(std::ssize(nodes) * labels, kMixSize);
  for (Index row = 0; row < logits.rows(); ++row)
    std::ranges::copy(component_logits(nodes[row / labels], row % labels), logits.row(row));
  return logits;
}

Array<float> LabelEnsemble::fit_mix(const HeldLabels& held) const {
  constexpr Index kMaxCells = 2'000'000;  // nodes times labels
  Array<Id> places = all_ids(std::ssize(held.nodes));
  if (const Index most = chunk_count(kMaxCells, graph_.labels.count()); most < std::ssize(places)) {
    Random random(0, "label mix");
    places = sample(std::move(places), most, random);
  }
  return fit_label_mix(components(picked(held.nodes, places)),
                       {graph_.labels.names, held.truth, graph_.labels.multi}, places,
                       all_ids(std::ssize(places)));
}

float LabelEnsemble::confidence(std::span<const float> mix) const {
  constexpr Index kMinNodes = 100;
  constexpr Index kMaxNodes = 2000;
  Array<Id> nodes = all_ids(graph_.size());
  const Array<bool> asked = labelled_types(graph_);
  std::erase_if(nodes,
                [&](Id node) { return graph_.has_label(node) || !asked[graph_.type_of(node)]; });
  if (!objective_for(graph_.labels).exclusive() || std::ssize(nodes) < kMinNodes) return 0;
  Array<double> best;
  Array<float> logits(graph_.labels.count());
  for (Index k = 0; k < std::ssize(nodes); k += chunk_count(std::ssize(nodes), kMaxNodes)) {
    for (Id label = 0; label < graph_.labels.count(); ++label)
      logits[label] = logit(nodes[k], label, mix);
    const float top = std::ranges::max(logits);
    float total = 0;
    for (float each : logits) total += std::exp(each - top);
    best.push_back(1 / total);
  }
  return static_cast<float>(mean_and_error(best).mean);
}

Array<float> LabelEnsemble::temperature_scaled(std::span<const float> mix, float most) const {
  Array<float> scaled(mix.begin(), mix.end());
  for (int step = 0; step < 20 && confidence(scaled) > most; ++step) {
    for (float& weight : scaled) weight *= 0.95F;
  }
  return scaled;
}

float LabelEnsemble::logit(Index node, Index label, std::span<const float> mix) const {
  const auto each = component_logits(node, label);
  return std::inner_product(each.begin(), each.end(), mix.begin(), 0.0F);
}

Csr LabelEnsemble::credits(std::span<const Pair> answers, const KeelModel& model,
                           std::span<const float> mix) const {
  const Id f = graph_.attributes.count();
  const Index labels = graph_.labels.count();
  // Where labels compete, only a logit's lead over the others counts.
  const auto lead = [&](const float* logits, Id label) {
    if (!objective_for(graph_.labels).exclusive() || labels < 2) return logits[label];
    const float others = std::accumulate(logits, logits + labels, -logits[label]);
    return logits[label] - others / static_cast<float>(labels - 1);
  };
  const CodedAttributes own = model.inputs.own_head_inputs(graph_.attributes);
  Csr credits{.cols = f + 3};
  for (const auto [node, label] : answers) {
    const auto credit = [&, label = label](Id j, float value) {
      return mix[1] * value * lead(model.own_label_head.row(j), label);
    };
    for (Index at = own.sparse.offsets[node]; at < own.sparse.offsets[node + 1]; ++at)
      credits.add(own.sparse.columns[at], credit(own.sparse.columns[at], own.sparse.values[at]));
    float of_block = 0;
    for (Index k = 0; k < own.dense.cols(); ++k)
      of_block += credit(own.dense_attributes[k], own.dense(node, k));
    credits.add(f, mix[0] * lead(embedding_.row(node), label));
    credits.add(f + 1, mix[2] * lead(neighbours_.row(node), label));
    credits.add(f + 2, of_block);
    credits.end_row();
  }
  return credits;
}

Matrix LabelEnsemble::probabilities(std::span<const float> mix, const Context& context) const {
  Matrix mixed(embedding_.rows(), embedding_.cols());
  context.for_each(mixed.rows(), 256, [&](Index i) {
    for (Index label = 0; label < mixed.cols(); ++label) {
      mixed(i, label) = logit(i, label, mix);
    }
  });
  objective_for(graph_.labels).to_predictions(mixed, context);
  return mixed;
}

Array<float> fit_label_mix(ConstView components, const Labels& labels, std::span<const Id> nodes,
                           std::span<const Id> places) {
  ConditionalLogit choices(LabelEnsemble::kMixSize);
  for (Id k : places) {
    objective_for(labels).add_cases(choices,
                                    components.slice(Index{k} * labels.count(), labels.count()),
                                    labels.of_node.row(nodes[k]));
  }
  return choices.fit(default_label_mix(), /*l2=*/1);
}

Matrix mixed_probabilities(ConstView components, const Labels& labels, std::span<const float> mix,
                           const Context& context) {
  Matrix mixed(components.rows / labels.count(), labels.count());
  for (Index row = 0; row < components.rows; ++row)
    mixed.row(0)[row] = std::inner_product(mix.begin(), mix.end(), components.row(row), 0.0F);
  objective_for(labels).to_predictions(mixed, context);
  return mixed;
}

Matrix cold_probabilities(const GraphData& graph, KeelModel model, std::span<const Id> nodes,
                          std::span<const float> mix, const Context& context) {
  GraphData cold;
  cold.attributes = graph.attributes.rows_at(nodes);
  cold.labels = {graph.labels.names, Csr::from_cells(std::ssize(nodes), graph.labels.count(), {}),
                 graph.labels.multi};
  for (Id node : nodes) cold.nodes.add(graph.nodes[node]);
  model.node_table = model.node_table.slice(0, 0);  // a new node has no free vector
  model.trust = {};
  const Encoding encoded = model.encode(cold, {}, context);
  model.embedded.unit = encoded.unit;
  return LabelEnsemble(cold, model, context).probabilities(mix, context);
}

}  // namespace graphkeel

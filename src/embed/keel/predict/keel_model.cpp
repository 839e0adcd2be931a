#include "embed/keel/predict/keel_model.hpp"

#include <algorithm>
#include <functional>

#include "core/errors.hpp"
#include "embed/features/propagated.hpp"
#include "embed/keel/keel.hpp"
#include "graph/hold_out.hpp"
#include "graph/locality.hpp"

namespace graphkeel {
namespace {

SignalConfig signal_config(const KeelModel& model, std::span<const Id> features,
                           Tensors prepared = {}) {
  return {.settled = model.trained_nodes,
          .spread_columns = model.spread_columns(),
          .needs = signals_needed_by(features),
          .prepared = std::move(prepared)};
}

}  // namespace

KeelModel::KeelModel(const Tensors& tensors, const GraphData& graph)
    : inputs(tensors, graph), trained_nodes(tensors.span<Id>("trained_nodes", 1)[0]) {
  const Index n = graph.size();
  const Index f = graph.attributes.count();
  const Index c = graph.labels.count();
  embedded = {tensors.matrix("embeddings", n),
              std::span(tensors.matrix("popularity", n, 1).data, n)};
  const Index d = embedded.unit.cols;
  attribute_vectors = tensors.matrix("attribute_vectors", f, d);
  node_table = tensors.matrix(kNodeTable, std::ssize(inputs.table), d);
  hop_mix = tensors.matrix("hop_mix", Tensors::kAny, d);
  popularity_direction = tensors.matrix("popularity_direction", 1, d);
  link_scale = tensors.matrix("link_scale", 1, 1)(0, 0);
  link_bias = tensors.matrix("link_bias", 1, 1)(0, 0);
  attribute_head = tensors.matrix("attribute_head", f, d);
  attribute_bias = tensors.matrix("attribute_bias", 1, f);
  label_head = tensors.matrix("label_head", c, d);
  label_bias = tensors.matrix("label_bias", 1, c);
  own_label_head = tensors.matrix("own_label_head", f, c);
  trust = tensors.span<float>("trust", graph.links.size());
  running_score = tensors.span<float>("running_score", graph.links.size());
  untrained_links = untrained_links_of(tensors, graph);
  audit_folds = tensors.span<Id>(kAuditFolds, 1)[0];
  if (tensors.has(kNodeOrder)) order = tensors.span<Id>(kNodeOrder, n);
  if (audit_folds < 2) fail("The tensor '{}' is out of range.", kAuditFolds);
  if (trained_nodes < 1 || trained_nodes > n) fail("The tensor 'trained_nodes' is out of range.");
  if (d == 0 || hop_mix.rows < 2) fail("The tensor 'hop_mix' has the wrong shape.");
}

Array<Id> KeelModel::local_order(const GraphData& graph, const Context& context) const {
  if (order.empty()) return graphkeel::local_order(graph, context);
  Array<bool> met(order.size());
  for (Id node : order) {
    if (node < 0 || node >= graph.size() || met[node])
      fail("The tensor '{}' is not an order of the nodes.", kNodeOrder);
    met[node] = true;
  }
  return {order.begin(), order.end()};
}

Array<float> KeelModel::link_weights(const GraphData& graph) const {
  Array<float> weights = inputs.link_strengths(graph);
  std::ranges::transform(weights, trust, weights.begin(), std::multiplies());
  return weights;
}

Array<float> KeelModel::embedding_scores(std::span<const Pair> pairs,
                                         const Context& context) const {
  Array<float> scores = pair_products(pairs, embedded.unit, embedded.unit, context);
  const auto h = embedded.popularity;
  for (std::size_t p = 0; p < pairs.size(); ++p)
    scores[p] = link_scale * scores[p] + h[pairs[p].first] + h[pairs[p].second] + link_bias;
  return scores;
}

PairFeatures KeelModel::pair_features(const GraphData& graph, std::span<const Id> features,
                                      const Array<float>& weights, const Csr& propagation,
                                      const Embedded& vectors, const Context& context) const {
  SignalConfig config = signal_config(*this, features);
  config.propagation = &propagation;
  return PairFeatures({graph, [&] { return weights; },
                       [&] { return inputs.coding.coded(graph.attributes, context); }, vectors,
                       config, context});
}

PairFeatures KeelModel::pair_features(const GraphData& graph, std::span<const Id> features,
                                      const Tensors& prepared, const Context& context) const {
  return PairFeatures({graph, [&] { return link_weights(graph); },
                       [&] { return inputs.coding.coded(graph.attributes, context); }, embedded,
                       signal_config(*this, features, prepared), context});
}

Encoding KeelModel::encode(const GraphData& graph, std::span<const float> weights,
                           const Context& context) const {
  return encode_on_host(graph.attributes, inputs, encoder_weights(),
                        normalised_adjacency(graph, weights, trained_nodes, context), context);
}

}  // namespace graphkeel

#include "embed/keel/keel_inputs.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "embed/keel/free_vectors.hpp"
#include "embed/keel/relation_weights.hpp"

namespace graphkeel {

KeelInputs::KeelInputs(const GraphData& graph, const Settings& settings, const Context& context)
    : coding(graph.attributes), table(nodes_with_free_vectors(graph, settings)) {
  if (!graph.links.weights.empty()) {
    Array<float> weights = picked(graph.links.weights, graph.link_rows());
    const auto middle = weights.begin() + std::ssize(weights) / 2;
    std::ranges::nth_element(weights, middle);
    typical_weight = *middle;
  }
  if (graph.heterogeneous())
    relation_weights = learn_relation_weights(graph, link_strengths(graph), coding, context);
}

KeelInputs::KeelInputs(const Tensors& model, const GraphData& graph)
    : coding(model.under("attribute_coding/"), graph.attributes.count()),
      table(table_of(model, graph)),
      typical_weight(model.span<float>("typical_weight", 1)[0]) {
  if (graph.heterogeneous())
    relation_weights = model.vector<float>("relation_weights", std::ssize(graph.schema.relations));
}

Array<Id> KeelInputs::table_of(const Tensors& model, const GraphData& graph) {
  Array<Id> nodes = model.vector<Id>("table_nodes");
  if (std::ranges::any_of(nodes, [&](Id node) { return node < 0 || node >= graph.size(); }))
    fail("The tensor 'table_nodes' names a node that is not in the graph.");
  return nodes;
}

Tensors KeelInputs::tensors() const {
  Tensors saved;
  saved.merge(coding.tensors(), "attribute_coding/");
  saved.set("table_nodes", table);
  saved.set("typical_weight", Array{typical_weight});
  if (!relation_weights.empty()) saved.set("relation_weights", relation_weights);
  return saved;
}

Csr KeelInputs::table_inputs(Index node_count) const {
  return Csr::one_hot(table, node_count).transposed();
}

CodedAttributes KeelInputs::own_head_inputs(const Attributes& attributes,
                                            const Context& context) const {
  CodedAttributes own = coding.coded(attributes, context, AttributeCoding::Weighting::plain);
  for (float& value : own.sparse.values) value *= kHeadScale;
  for (float& value : std::span(own.dense.row(0), own.dense.view().size())) value *= kHeadScale;
  return own;
}

Array<float> KeelInputs::link_strengths(const GraphData& graph) const {
  Array<float> strengths(graph.links.size(), 1);
  std::ranges::transform(graph.links.weights, strengths.begin(),
                         [&](float weight) { return strength_of(weight); });
  for (Index row = 0; row < graph.links.size() && !relation_weights.empty(); ++row)
    strengths[row] *= relation_weights[graph.links.relation(row)];
  return strengths;
}

}  // namespace graphkeel

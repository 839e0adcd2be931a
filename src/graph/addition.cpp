#include "graph/addition.hpp"

#include <cmath>

namespace graphkeel {
namespace {

template <class T>
Array<T> followed_by(const SharedArray<T>& first, std::span<const T> then) {
  Array<T> both = first.copy();
  both.insert(both.end(), then.begin(), then.end());
  return both;
}

Attributes stacked_rows(const Attributes& first, const Attributes& then) {
  Csr values = *first.values;
  const Csr& more = *then.values;
  values.columns.insert(values.columns.end(), more.columns.begin(), more.columns.end());
  values.values.insert(values.values.end(), more.values.begin(), more.values.end());
  for (Index row = 0; row < more.rows(); ++row)
    values.offsets.push_back(values.offsets.back() + more.count(row));
  return {first.names,
          first.kinds,
          std::move(values),
          {first.dense.attributes, followed_by<float>(first.dense.values, then.dense.values)}};
}

}  // namespace

Addition Addition::none(const GraphData& graph) {
  return {.attributes = graph.attributes.rows_at({})};
}

void Addition::add_bare(const Names& names, std::span<const NodeType> their_types) {
  for (Id k = 0; k < names.size(); ++k) nodes.add(names[k]);
  types.insert(types.end(), their_types.begin(), their_types.end());
  Attributes bare{.values = Csr::from_cells(names.size(), attributes.count(), {})};
  bare.dense.values = Array<float>(names.size() * attributes.dense.width(), NAN);
  attributes = stacked_rows(attributes, bare);
}

SharedArray<NodeType> with_more_types(const SharedArray<NodeType>& types,
                                      std::span<const NodeType> more) {
  return more.empty() ? types : followed_by(types, more);
}

GraphData grown(const GraphData& graph, const Addition& addition) {
  GraphData whole{.nodes = graph.nodes,
                  .links = joined(graph.links, addition.links),
                  .attributes = stacked_rows(graph.attributes, addition.attributes),
                  .labels = graph.labels,
                  .quantity = graph.quantity,
                  .split = graph.split,
                  .schema = graph.schema,
                  .node_type = with_more_types(graph.node_type, addition.types),
                  .events = graph.events,
                  .loops = joined(graph.loops, addition.loops),
                  .horizon = graph.horizon,
                  .titles = graph.titles.followed_by(graph.size(), addition.titles, true),
                  .reading = graph.reading,
                  .id_types = graph.id_types};
  for (Id k = 0; k < addition.nodes.size(); ++k) whole.nodes.add(addition.nodes[k]);
  whole.labels.of_node.offsets.resize(whole.size() + 1, whole.labels.of_node.size());
  if (whole.has_quantity()) whole.quantity.resize(whole.size(), NAN);
  if (!whole.split.empty()) whole.split.resize(whole.size());
  if (!graph.node_times.empty()) {
    whole.node_times =
        followed_by<double>(graph.node_times, Array<double>(addition.nodes.size(), -INFINITY));
  }
  return whole;
}

}  // namespace graphkeel

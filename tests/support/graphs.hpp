// Small graphs and quick fits for the tests.
#pragma once

#include "graph/hiding.hpp"
#include "graph/hold_out.hpp"
#include "graphkeel/graphkeel.hpp"
#include "ingest/datasets/planted.hpp"
#include "model/model_data.hpp"
#include "support/helpers.hpp"

namespace graphkeel {

using Texts = std::vector<std::string>;

inline PlantedGraph small_planted(Index nodes = 400) {
  return planted_graph({.nodes = nodes,
                        .links = 4 * nodes,
                        .communities = std::min<Index>(8, nodes / 50),
                        .attributes = 300,
                        .attributes_per_node = 12,
                        .noise = 0,
                        .label_share = 0.5});
}

/// `options`, with a small dimension and few epochs unless they say otherwise.
inline Options quick(Options options = {}) {
  options.insert({{"dim", 32}, {"epochs", 60}});
  return options;
}

inline Model quick_fit(GraphData graph, const Options& options = {}) {
  return fit(GraphAccess::wrap(std::move(graph)), quick(options));
}

inline Array<float> values_of(const Vectors& vectors) {
  return {vectors.data.get(), vectors.data.get() + vectors.rows * vectors.width};
}

/// The named pairs of a table, by number.
inline Array<Pair> links_in(const Table& table, const GraphData& graph) {
  Array<Pair> links;
  for (Index i = 0; i < table.rows(); ++i) {
    links.push_back(
        {graph.nodes.find(table.text("source")[i]), graph.nodes.find(table.text("target")[i])});
  }
  return links;
}

inline double mean_of(const Evaluation& evaluation, const std::string& task,
                      const std::string& metric, const std::string& method = "keel") {
  for (const Score& score : evaluation.scores) {
    if (score.task == task && score.metric == metric && score.method == method) return score.mean;
  }
  throw Error("There is no " + metric + " of " + method + " on " + task);
}

template <class Edit>
void edit_attributes(GraphData& graph, const Edit& edit) {
  Csr values = *graph.attributes.values;
  edit(values);
  graph.attributes.values = std::move(values);
}

/// Gives each link the weight weight_of(its row).
template <class Weight>
void weigh_links(GraphData& graph, const Weight& weight_of) {
  Array<float> weights;
  for (Index row = 0; row < graph.links.size(); ++row) weights.push_back(weight_of(row));
  graph.links.weights = std::move(weights);
}

/// Puts every third node on `side` and the rest on the other, and keeps the links that cross.
inline void make_two_sided(GraphData& graph, int side) {
  Array<NodeType> types;
  for (Id node = 0; node < graph.size(); ++node) types.push_back(node % 3 == 0 ? side : 1 - side);
  graph.schema = Schema::two_sided();
  graph.node_type = std::move(types);
  Array<Pair> links = graph.links.ends.copy();
  std::erase_if(links, [&](Pair link) { return !graph.may_link(link.first, link.second); });
  graph.links = {std::move(links)};
}

/// Takes these links out of the table.
inline void drop_links(GraphData& graph, std::span<const Pair> links) {
  hide_links(graph, rows_of(graph, links));
  graph = subgraph(graph, all_ids(graph.size()));
}

inline HoldOut default_hold_out(const GraphPtr& graph, const Reserve& reserve = {}) {
  return plan_hold_out(graph, draw_validation_set(*graph, reserve, 0), reserve);
}

inline const ModelData& data_of(const Model& model) { return *ModelAccess::data(model); }

}  // namespace graphkeel

// Small graphs and quick fits for the tests.
#pragma once

#include "datasets/planted.hpp"
#include "graph/splits.hpp"
#include "graphkeel/graphkeel.hpp"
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

inline std::vector<float> values_of(const Vectors& vectors) {
  return {vectors.data.get(), vectors.data.get() + vectors.rows * vectors.width};
}

/// The named pairs of a table, by number.
inline std::vector<Pair> links_in(const Table& table, const GraphData& graph) {
  std::vector<Pair> links;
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

}  // namespace graphkeel

#include "embed/common/held_label_scorer.hpp"

#include "core/permutation.hpp"

namespace graphkeel {

GraphData with_cold_copies(const GraphData& graph, std::span<const Id> nodes) {
  GraphData grown = graph;
  std::vector<Id> original = all_ids(graph.size());
  for (Id node : nodes) {
    std::string name(graph.nodes[node]);
    while (grown.nodes.find(name) != kNone) name += '\'';
    grown.nodes.add(name);
    original.push_back(node);
  }
  grown.attributes = graph.attributes.rows_at(original);
  grown.labels.of_node.offsets.resize(grown.size() + 1, grown.labels.of_node.size());
  if (!graph.split.empty()) grown.split.resize(grown.size());
  if (!graph.node_type.empty()) grown.node_type = picked(graph.node_type, original);
  return grown;
}

}  // namespace graphkeel

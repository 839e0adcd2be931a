#include "graph/link_lists.hpp"

#include <algorithm>

#include "core/permutation.hpp"

namespace graphkeel {

Csr links_by_node(const GraphData& graph, std::span<const Pair> links, LinkEnd end) {
  Array<Pair> cells;
  for (const Pair link : links) {
    const Pair given = graph.as_given(link);
    if (!graph.oriented() || end == LinkEnd::source) cells.push_back(given);
    if (!graph.oriented() || end == LinkEnd::target) cells.push_back(reversed(given));
  }
  return Csr::from_cells(graph.size(), graph.size(), cells);
}

Csr known_links(const GraphData& graph, LinkEnd end) {
  if (!graph.one_way()) return adjacency(graph);
  return links_by_node(graph, picked(graph.links.ends, distinct_rows(graph)), end);
}

Array<Id> distinct_rows(const GraphData& graph) {
  Array<Id> rows = graph.link_rows();
  const LinkTable& links = graph.links;
  const auto repeats = [&](Id a, Id b) {
    return links.ends[a] == links.ends[b] && links.relation(a) == links.relation(b);
  };
  rows.erase(std::unique(rows.begin(), rows.end(), repeats), rows.end());
  return rows;
}

Array<std::uint8_t> linked_nodes(const GraphData& graph) {
  Array<std::uint8_t> linked(graph.size());
  for (Index row = 0; row < graph.links.size(); ++row) {
    const auto [a, b] = graph.links.ends[row];
    if (graph.shows(row)) linked[a] = linked[b] = 1;
  }
  return linked;
}

Array<std::uint8_t> predictable_nodes(const GraphData& graph) {
  Array<std::uint8_t> known = linked_nodes(graph);
  for (Id node = 0; node < graph.size(); ++node) {
    if (!graph.timed() || graph.attributes.describes(node)) known[node] = 1;
  }
  return known;
}

}  // namespace graphkeel

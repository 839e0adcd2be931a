#include "graph/splits.hpp"

#include <algorithm>
#include <unordered_set>

namespace graphkeel {
namespace {

/// Up to `count` distinct draws that `accept` lets through. A dense graph may have fewer.
template <class Draw, class Accept>
std::vector<Pair> distinct_pairs(Index count, const Draw& draw, const Accept& accept) {
  std::vector<Pair> pairs;
  std::unordered_set<Index> seen;
  for (Index tries = 20 * count + 1000; tries > 0 && std::ssize(pairs) < count; --tries) {
    const Pair pair = draw();
    if (accept(pair) && seen.insert(Index{pair.first} << 32 | pair.second).second) {
      pairs.push_back(pair);
    }
  }
  return pairs;
}

template <class T>
const T& any_of(const std::vector<T>& items, Random& random) {
  return items[random.below(std::ssize(items))];
}

void set_links(GraphData& graph, std::vector<std::pair<Pair, float>> links) {
  std::ranges::sort(links);
  const bool weighted = !graph.weights.empty();
  graph.links.clear();
  graph.weights.clear();
  for (const auto& [link, weight] : links) {
    graph.links.push_back(link);
    if (weighted) graph.weights.push_back(weight);
  }
}

}  // namespace

std::vector<Pair> draw_non_links(const GraphData& graph, Index count, Random& random,
                                 PairDraw how) {
  if (graph.links.empty() || count == 0) return {};
  const Csr neighbours = adjacency(graph);
  std::vector<Id> sides[2];
  for (Id node = 0; node < graph.size(); ++node)
    sides[graph.bipartite() ? graph.side[node] : 0].push_back(node);
  const std::vector<Id>& targets = sides[graph.bipartite() ? 1 : 0];
  const std::vector<Id> spammers =
      how == PairDraw::spammer ? sample(sides[0], (count + 99) / 100, random) : std::vector<Id>();
  const auto beside = [&](Id node) {
    return neighbours.row(node)[random.below(neighbours.count(node))];
  };
  const auto draw = [&] {
    const bool by_degree = how == PairDraw::hubs || how == PairDraw::two_hop;
    if (!by_degree) {
      return ordered({any_of(how == PairDraw::spammer ? spammers : sides[0], random),
                      any_of(targets, random)});
    }
    const Id hub = any_of(neighbours.columns, random);
    if (how == PairDraw::hubs) return ordered({hub, any_of(neighbours.columns, random)});
    // Across two sides, the nearest non-links are three hops apart.
    return ordered({beside(hub), graph.bipartite() ? beside(beside(hub)) : beside(hub)});
  };
  return distinct_pairs(count, draw, [&](Pair pair) {
    return graph.may_link(pair.first, pair.second) && !neighbours.has(pair);
  });
}

LabelledPairs draw_attribute_cases(const GraphData& graph, double share, Index most,
                                   Random& random) {
  const Attributes& attributes = graph.attributes;
  std::vector<Pair> cells = attributes.values.cells();
  std::erase_if(cells, [&](Pair cell) { return attributes.is_numeric(cell.second); });
  const auto count = std::min(most, static_cast<Index>(share * static_cast<double>(cells.size())));
  LabelledPairs cases;
  cases.positives = sample(std::move(cells), count, random);
  cases.negatives = distinct_pairs(
      count,
      [&] {
        return Pair{static_cast<Id>(random.below(graph.size())),
                    static_cast<Id>(random.below(attributes.count()))};
      },
      [&](Pair cell) {
        return !attributes.is_numeric(cell.second) && !attributes.values.has(cell);
      });
  return cases;
}

std::vector<Id> labelled_nodes(const GraphData& graph) {
  std::vector<Id> nodes = all_ids(graph.size());
  std::erase_if(nodes, [&](Id node) { return graph.labels.of_node.count(node) == 0; });
  return nodes;
}

std::vector<Id> labelled_nodes(const GraphData& graph, Split part) {
  std::vector<Id> nodes = labelled_nodes(graph);
  std::erase_if(nodes, [&](Id node) { return graph.split.empty() || graph.split[node] != part; });
  return nodes;
}

void remove_links(GraphData& graph, std::vector<Pair> links) {
  std::ranges::sort(links);
  std::vector<Pair> kept;
  std::ranges::set_difference(graph.links, links, std::back_inserter(kept));
  if (!graph.weights.empty())
    graph.weights = remap_link_values(graph.links, graph.weights, kept, 1);
  graph.links = std::move(kept);
}

void add_links(GraphData& graph, const std::vector<Pair>& links, Random& random) {
  const bool weighted = !graph.weights.empty();
  std::vector<std::pair<Pair, float>> all;
  for (Index i = 0; i < graph.link_count(); ++i)
    all.emplace_back(graph.links[i], weighted ? graph.weights[i] : 1);
  for (Pair link : links) all.emplace_back(link, weighted ? any_of(graph.weights, random) : 1);
  set_links(graph, std::move(all));
}

void remove_attribute_cells(GraphData& graph, std::vector<Pair> cells) {
  std::ranges::sort(cells);
  auto next = cells.begin();
  graph.attributes.values = graph.attributes.values.filtered([&](Pair cell, Index) {
    while (next != cells.end() && *next < cell) ++next;
    return next == cells.end() || *next != cell;
  });
}

HeldLabels remove_labels(GraphData& graph, std::vector<Id> nodes) {
  std::ranges::sort(nodes);
  Csr truth = graph.labels.of_node.rows_at(nodes);
  graph.labels.of_node = graph.labels.of_node.filtered(
      [&](Pair cell, Index) { return !std::ranges::binary_search(nodes, cell.first); });
  return {std::move(nodes), std::move(truth)};
}

void remove_test_labels(GraphData& graph) {
  if (graph.split.empty()) return;
  Labels kept;
  kept.of_node = graph.labels.of_node.filtered([&](Pair cell, Index) {
    return graph.split[cell.first] == Split::train || graph.split[cell.first] == Split::val;
  });
  std::vector<Id> number(graph.labels.count(), kNone);
  for (Id label : kept.of_node.columns) number[label] = 0;
  for (Id label = 0; label < graph.labels.count(); ++label) {
    if (number[label] != kNone) number[label] = kept.names.add(graph.labels.names[label]);
  }
  for (Id& label : kept.of_node.columns) label = number[label];
  kept.of_node.cols = kept.count();
  for (Id node = 0; node < graph.size(); ++node)
    kept.multi = kept.multi || kept.of_node.count(node) > 1;
  graph.labels = std::move(kept);
}

GraphData subgraph(const GraphData& graph, const std::vector<Id>& nodes) {
  GraphData part;
  std::vector<Id> number(graph.size(), kNone);
  for (Id node : nodes) {
    number[node] = part.nodes.add(graph.nodes[node]);
    if (graph.bipartite()) part.side.push_back(graph.side[node]);
    if (!graph.split.empty()) part.split.push_back(graph.split[node]);
  }
  std::vector<std::pair<Pair, float>> links;
  for (Index i = 0; i < graph.link_count(); ++i) {
    const Pair link = ordered({number[graph.links[i].first], number[graph.links[i].second]});
    if (link.first != kNone) links.emplace_back(link, graph.weights.empty() ? 1 : graph.weights[i]);
  }
  part.weights = graph.weights;
  set_links(part, std::move(links));
  part.attributes = {graph.attributes.names, graph.attributes.kinds,
                     graph.attributes.values.rows_at(nodes)};
  part.labels = {graph.labels.names, graph.labels.of_node.rows_at(nodes), graph.labels.multi};
  part.reading = graph.reading;
  return part;
}

std::vector<float> remap_link_values(std::span<const Pair> from, std::span<const float> values,
                                     std::span<const Pair> to, float fallback) {
  std::vector<float> carried(to.size(), fallback);
  for (std::size_t i = 0, j = 0; j < to.size(); ++j) {
    while (i < from.size() && from[i] < to[j]) ++i;
    if (i < from.size() && from[i] == to[j]) carried[j] = values[i];
  }
  return carried;
}

}  // namespace graphkeel

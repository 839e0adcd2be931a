#include "graph/graph_data.hpp"

#include <algorithm>
#include <numeric>

namespace graphkeel {
namespace {

/// Calls visit(pair, sum of the values of its rows) for each linked pair, in ascending order.
template <class Visit>
void for_linked_pairs(const GraphData& graph, std::span<const float> row_values,
                      const Visit& visit) {
  const LinkTable& links = graph.links;
  for (Index row = 0; row < links.size();) {
    const Pair pair = links.pair(row);
    bool shown = false;
    float sum = 0;
    for (; row < links.size() && links.pair(row) == pair; ++row) {
      if (!graph.shows(row)) continue;
      shown = true;
      sum = row_values.empty() ? 1 : sum + row_values[row];
    }
    if (shown) visit(pair, sum);
  }
}

}  // namespace

Array<Id> GraphData::link_rows() const {
  Array<Id> rows = all_ids(links.size());
  std::erase_if(rows, [&](Id row) { return !shows(row); });
  return rows;
}

Index GraphData::link_count() const {
  return links.size() - std::count(hidden.begin(), hidden.end(), true);
}

bool GraphData::linked(Pair nodes) const {
  for (auto [row, last] = links.rows_between(nodes); row < last; ++row) {
    if (shows(row)) return true;
  }
  return false;
}

bool GraphData::has_link(Pair link) const {
  for (auto [row, last] = links.rows_between(link); row < last; ++row) {
    if (shows(row) && (!one_way() || links.ends[row] == link)) return true;
  }
  return false;
}

Csr adjacency(const GraphData& graph, std::span<const float> row_values) {
  Csr matrix;
  matrix.cols = graph.size();
  matrix.offsets.resize(graph.size() + 1);
  for_linked_pairs(graph, {}, [&](Pair pair, float) {
    ++matrix.offsets[pair.first + 1];
    ++matrix.offsets[pair.second + 1];
  });
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  matrix.columns.resize(matrix.offsets.back());
  matrix.values.resize(matrix.offsets.back());
  const bool valued = !row_values.empty();
  if (!valued) std::ranges::fill(matrix.values, 1);
  // The pairs ascend, so each row fills in ascending order.
  Array<Index> next = matrix.offsets;
  // The second ends come in no order, so their places are fetched a batch at a time.
  constexpr std::size_t kBatch = 64;
  Array<std::pair<Pair, float>> batch;
  const auto put_batch = [&] {
    for (const auto& [pair, value] : batch) {
      __builtin_prefetch(&matrix.columns[next[pair.second]], 1);
      if (valued) __builtin_prefetch(&matrix.values[next[pair.second]], 1);
    }
    for (const auto& [pair, value] : batch) {
      const auto [a, b] = pair;
      if (valued) matrix.values[next[a]] = matrix.values[next[b]] = value;
      matrix.columns[next[a]++] = b;
      matrix.columns[next[b]++] = a;
    }
    batch.clear();
  };
  for_linked_pairs(graph, row_values, [&](Pair pair, float value) {
    __builtin_prefetch(&next[pair.second], 1);
    batch.emplace_back(pair, value);
    if (batch.size() == kBatch) put_batch();
  });
  put_batch();
  return matrix;
}

Array<Id> degrees_of(const GraphData& graph, std::span<const float> row_values) {
  Array<Id> counts(graph.size());
  for_linked_pairs(graph, row_values, [&](Pair pair, float value) {
    if (value == 0) return;
    ++counts[pair.first];
    ++counts[pair.second];
  });
  return counts;
}

LinkTable merged_links(const GraphData& graph) {
  Array<Pair> pairs;
  Array<float> weights;
  for_linked_pairs(graph, graph.links.weights, [&](Pair pair, float weight) {
    if (weight == 0) return;
    pairs.push_back(pair);
    if (!graph.links.weights.empty()) weights.push_back(weight);
  });
  return {std::move(pairs), std::move(weights)};
}

std::vector<Array<Id>> nodes_by_type(const GraphData& graph) {
  std::vector<Array<Id>> nodes(graph.schema.node_types.size());
  for (Id node = 0; node < graph.size(); ++node) nodes[graph.type_of(node)].push_back(node);
  return nodes;
}

Array<bool> labelled_types(const GraphData& graph) {
  const bool has_types = graph.typed() || graph.bipartite();
  Array<bool> labelled(graph.schema.node_types.size(), !has_types);
  // The side of a node without links may be a guess, so it counts only if no other node does.
  for (Index row = 0; row < graph.links.size() && graph.bipartite(); ++row) {
    for (Id node : {graph.links.ends[row].first, graph.links.ends[row].second}) {
      if (graph.has_label(node)) labelled[graph.type_of(node)] = true;
    }
  }
  if (std::ranges::count(labelled, true) > 0) return labelled;
  for (Id node = 0; node < graph.size(); ++node) {
    if (graph.has_label(node)) labelled[graph.type_of(node)] = true;
  }
  return labelled;
}

bool has_type_prefixes(const GraphData& graph) {
  // Ids are sorted, so a few at even steps tell of all between them.
  const Index checked = std::min<Index>(graph.size(), 200);
  for (Index k = 0; k < checked; ++k) {
    const auto node = static_cast<Id>(k * (graph.size() - 1) / std::max<Index>(checked - 1, 1));
    const std::string_view id = graph.nodes[node];
    const std::string& type = graph.schema.node_types[graph.type_of(node)];
    if (!id.starts_with(type) || !id.substr(type.size()).starts_with(kTypeMark)) return false;
  }
  // A file's own ids may all start with `node:`, and then its columns do not.
  const Names& columns = graph.attributes.names;
  return graph.schema.node_types != Schema().node_types || columns.size() == 0 ||
         columns[0].starts_with(graph.schema.node_types[0] + kColumnMark);
}

Array<std::uint8_t> sides_of(const GraphData& graph) {
  Array<std::uint8_t> sides(graph.bipartite() ? graph.size() : 0);
  for (Id node = 0; node < std::ssize(sides); ++node) sides[node] = graph.side_of(node);
  return sides;
}

Array<Id> sources_then_targets(Id count, std::span<const std::uint8_t> sides) {
  Array<Id> nodes = all_ids(count);
  if (!sides.empty())
    std::stable_partition(nodes.begin(), nodes.end(), [&](Id node) { return sides[node] == 0; });
  return nodes;
}

bool has_only_records(const GraphData& graph) {
  return std::ranges::all_of(all_ids(std::ssize(graph.schema.relations)),
                             [&](Id relation) { return is_record(graph, relation); });
}

double possible_pairs(const GraphData& graph) {
  const double n = graph.size();
  const auto sources = static_cast<double>(std::ranges::count(sides_of(graph), 0));
  return graph.bipartite() ? sources * (n - sources) : n * (n - 1) / (graph.directed() ? 1 : 2);
}

}  // namespace graphkeel

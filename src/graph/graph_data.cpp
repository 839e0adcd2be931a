#include "graph/graph_data.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace graphkeel {
namespace {

/// Calls visit(pair, sum of the values of its rows) for each linked pair, in ascending order, until
/// the lower end reaches `end`.
template <class Visit>
void for_linked_pairs(const GraphData& graph, std::span<const float> row_values, const Visit& visit,
                      Index end = INT32_MAX) {
  const LinkTable& links = graph.links;
  for (Index row = 0; row < links.size();) {
    const Pair pair = links.pair(row);
    if (pair.first >= end) return;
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

struct Entry {
  Pair cell;
  float value;
};

/// Calls visit(entries) for batches of the entries of adjacency() in the rows [begin, end). Those
/// of a row come in ascending order, and the rows in no order.
template <class Visit>
void for_entries_in(const GraphData& graph, std::span<const float> row_values, Index begin,
                    Index end, const Visit& visit) {
  constexpr std::size_t kBatch = 128;
  Entry batch[kBatch + 2];
  std::size_t count = 0;
  const auto add = [&](Pair pair, float value) {
    for (const Pair cell : {pair, reversed(pair)}) {  // without a coin-toss branch
      batch[count] = {cell, value};
      count += std::size_t{cell.first >= begin} & std::size_t{cell.first < end};
    }
    if (count >= kBatch) visit(std::span<const Entry>(batch, std::exchange(count, 0)));
  };
  for_linked_pairs(graph, row_values, add, end);
  visit(std::span<const Entry>(batch, count));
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

Csr adjacency(const GraphData& graph, std::span<const float> row_values, const Context& context) {
  // Each thread reads every link, and writes only its own rows.
  constexpr Index kLeastRows = 4096;
  const Index n = graph.size();
  const Index own = std::max(kLeastRows, chunk_count(n, context.threads()));
  Csr matrix{n, Array<Index>(n + 1)};
  context.for_chunks(n, own, [&](Index begin, Index end) {
    for_entries_in(graph, {}, begin, end, [&](std::span<const Entry> entries) {
      for (const Entry& entry : entries) ++matrix.offsets[entry.cell.first + 1];
    });
  });
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  matrix.make_room(context);
  const bool valued = !row_values.empty();
  Array<Index> next = matrix.offsets;
  context.for_chunks(n, own, [&](Index begin, Index end) {
    for_entries_in(graph, row_values, begin, end, [&](std::span<const Entry> entries) {
      for (const Entry& entry : entries) {
        __builtin_prefetch(&matrix.columns[next[entry.cell.first]], 1);
        if (valued) __builtin_prefetch(&matrix.values[next[entry.cell.first]], 1);
      }
      for (const auto [cell, value] : entries) {
        if (valued) matrix.values[next[cell.first]] = value;
        matrix.columns[next[cell.first]++] = cell.second;
      }
    });
  });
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

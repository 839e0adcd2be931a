#include "report/details.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>

namespace graphkeel {
namespace {

constexpr std::array<DetailLimits, 6> kDetailLevels = {{{200, kMaxSuggestions, 4},
                                                        {40, kMaxSuggestions, 3},
                                                        {15, kMaxSuggestions, 2},
                                                        {8, 3, 2},
                                                        {4, 2, 1},
                                                        {2, 1, 1}}};
constexpr Index kDetailBytes = 12'000'000;
constexpr Index kDetailBytesPerNode = 600;  // for a sample that is larger than the default

template <class Items>
auto first_of(const Items& items, Index count) {
  return std::span(items).first(std::min(std::ssize(items), count));
}

/// A JSON array of write(item).
template <class Items, class Write>
std::string array_of(const Items& items, const Write& write) {
  std::string array = "[";
  for (const auto& item : items) {
    if (array.size() > 1) array += ',';
    array += write(item);
  }
  return array + ']';
}

std::string numbers_in(PageNames& names, std::span<const Id> ids) {
  return array_of(ids, [&](Id id) { return std::to_string(names.number(id)); });
}

/// n x n. All rows of a pair have the same trust, so one stands for them.
Csr trust_of_pairs(const GraphData& graph, std::optional<Array<float>> trust) {
  if (!trust) return adjacency(graph);
  for (Index row = 1; row < graph.links.size(); ++row) {
    if (graph.links.pair(row) == graph.links.pair(row - 1)) (*trust)[row] = 0;
  }
  return adjacency(graph, *trust);
}

bool has_record(const GraphData& graph, Pair pair) {
  for (auto [row, last] = graph.links.rows_between(pair); row < last && graph.timed(); ++row) {
    if (is_record(graph, graph.links.relation(row))) return true;
  }
  return false;
}

std::string thousandths(std::optional<double> value) {
  return value ? std::to_string(std::lround(1000 * *value)) : "null";
}

}  // namespace

Id PageNames::number(Id id) {
  const auto [entry, is_new] = numbers_.emplace(id, static_cast<Id>(list_.size()));
  if (is_new) ids_.push_back(id);
  if (is_new) bytes_ += std::ssize(list_.emplace_back((*names_)[id])) + 3;  // quotes and a comma
  return entry->second;
}

NodeDetails::NodeDetails(const ModelData& model, const NodeMap& map, const MapAnswers& answers)
    : nodes(model.graph->nodes),
      attributes(model.graph->attributes.names),
      labels(model.graph->labels.names),
      model_(model),
      evidence_(model),
      trust_(trust_of_pairs(*model.graph, answers.trust)) {
  const Index budget = std::max(kDetailBytes, kDetailBytesPerNode * map.size());
  for (const DetailLimits& limits : kDetailLevels) {
    limits_ = limits;
    const bool last = &limits == &kDetailLevels.back();
    if (write_within(last ? std::numeric_limits<Index>::max() : budget, map, answers)) return;
  }
}

bool NodeDetails::write_within(Index bytes, const NodeMap& map, const MapAnswers& answers) {
  nodes = PageNames(model_.graph->nodes);
  attributes = PageNames(model_.graph->attributes.names);
  for (Id node : map.nodes) nodes.number(node);
  json_ = '[';
  for (Id position = 0; position < map.size(); ++position) {
    if (position % 1024 == 0) model_.context.stop_if_cancelled();
    json_ += node_json(position, map, answers) + ',';
    if (std::ssize(json_) + nodes.bytes() + attributes.bytes() > bytes) return false;
  }
  json_.back() = ']';
  return true;
}

std::string NodeDetails::relation(Pair pair, std::optional<double> value, const Reason& reason) {
  const Array<Id> neighbours = evidence_.shared_neighbours(pair);
  const Array<Id> shared = evidence_.shared_attributes(pair);
  std::string text = fmt::format("[{},{}", nodes.number(pair.second), thousandths(value));
  const bool has_reason = !reason.nodes.empty();
  if (!neighbours.empty() || !shared.empty() || has_reason) {
    text += fmt::format(",{},{}", neighbours.size(),
                        numbers_in(nodes, first_of(neighbours, limits_.reasons)));
  }
  if (!shared.empty() || has_reason) {
    text += fmt::format(",{},{}", shared.size(),
                        numbers_in(attributes, first_of(shared, limits_.reasons)));
  }
  if (has_reason) {
    const Index shown = reason.steps.empty() ? limits_.reasons : std::ssize(reason.nodes);
    text += fmt::format(",{},{}", numbers_in(nodes, first_of(reason.nodes, shown)),
                        array_of(reason.steps, [](Step step) { return std::to_string(step); }));
  }
  return text + ']';
}

Array<Id> NodeDetails::least_trusted(Id node) const {
  const std::span<const float> trust = trust_.row_values(node);
  Array<Id> order = all_ids(trust_.count(node));
  std::ranges::stable_sort(order, {}, [&](Id link) { return trust[link]; });
  order.resize(std::min(std::ssize(order), limits_.links));
  return order;
}

std::string NodeDetails::node_json(Id position, const NodeMap& map, const MapAnswers& answers) {
  const GraphData& graph = *model_.graph;
  const Id node = map.nodes[position];
  const Array<Id> own = evidence_.shared_attributes({node, node});
  const auto guess = [&](Scored label) {
    return fmt::format("[{},{}]", labels.number(label.id), thousandths(label.score));
  };
  const auto near = [&](Scored other) {
    return relation({node, map.nodes[other.id]}, other.score);
  };
  const auto predicted = [&](const PredictedLink& link) {
    return relation({node, link.target}, link.probability, link.reason);
  };
  const Array<Id> links = least_trusted(node);
  const auto suggested = first_of(answers.predicted_links[position], limits_.suggestions);
  const auto linked = [&](Id link) {
    const std::optional<double> trust = trust_.row_values(node)[link];
    const Pair pair = {node, trust_.row(node)[link]};
    return relation(pair, answers.trust && !has_record(graph, pair) ? trust : std::nullopt);
  };
  const auto direction = [&](Id link) {
    const Pair out = {node, trust_.row(node)[link]};
    return std::to_string((graph.has_link(out) ? 1 : 0) + (graph.has_link(reversed(out)) ? 2 : 0));
  };
  // Braces fix the order of evaluation, and so the numbers that names get.
  std::vector parts = {std::to_string(trust_.count(node)),
                       numbers_in(labels, graph.labels.of_node.row(node)),
                       array_of(answers.labels[position], guess),
                       std::to_string(own.size()),
                       numbers_in(attributes, first_of(own, 3 * limits_.reasons)),
                       array_of(links, linked),
                       array_of(first_of(map.nearest[position], limits_.suggestions), near),
                       array_of(suggested, predicted)};
  if (graph.typed()) {
    parts.insert(parts.end(), {"[]", "[]", array_of(suggested, [](const PredictedLink& link) {
                                 return std::to_string(link.relation);
                               })});
  } else if (graph.one_way()) {
    parts.push_back(array_of(links, direction));
    parts.push_back(array_of(suggested, [&](const PredictedLink& link) {
      return graph.has_link({link.target, node}) ? "1" : "0";
    }));
  }
  return array_of(parts, std::identity());
}

}  // namespace graphkeel

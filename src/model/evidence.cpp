#include "model/evidence.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"

namespace graphkeel {
namespace {

std::string first_few(const Names& names, std::span<const Id> ids) {
  constexpr std::size_t kShown = 5;
  std::vector<std::string> parts = names.text_of(ids.first(std::min(ids.size(), kShown)));
  if (ids.size() > kShown) parts.push_back(fmt::format("{} more", ids.size() - kShown));
  return join(parts, "; ");
}

}  // namespace

Evidence::Evidence(const GraphData& graph)
    : graph_(graph), neighbours_(adjacency(graph)), holders_(graph.attributes.count()) {
  for (Id attribute : graph.attributes.values->columns) ++holders_[attribute];
}

std::vector<Id> Evidence::shared_neighbours(Pair pair) const {
  std::vector<Id> shared;
  std::ranges::set_intersection(neighbours_.row(pair.first), neighbours_.row(pair.second),
                                std::back_inserter(shared));
  std::ranges::stable_sort(shared, {}, [&](Id node) { return neighbours_.count(node); });
  return shared;
}

std::vector<Id> Evidence::shared_attributes(Pair pair) const {
  const Csr& values = *graph_.attributes.values;
  std::vector<Id> shared;
  std::ranges::set_intersection(values.row(pair.first), values.row(pair.second),
                                std::back_inserter(shared));
  std::erase_if(shared, [&](Id attribute) { return graph_.attributes.is_numeric(attribute); });
  std::ranges::stable_sort(shared, {}, [&](Id attribute) { return holders_[attribute]; });
  return shared;
}

void add_evidence(Table& table, const GraphData& graph, std::span<const Pair> pairs) {
  const Evidence evidence(graph);
  std::vector<std::string> neighbours;
  std::vector<std::string> attributes;
  for (Pair pair : pairs) {
    neighbours.push_back(first_few(graph.nodes, evidence.shared_neighbours(pair)));
    attributes.push_back(first_few(graph.attributes.names, evidence.shared_attributes(pair)));
  }
  table.columns.push_back({"shared_neighbours", std::move(neighbours)});
  table.columns.push_back({"shared_attributes", std::move(attributes)});
}

}  // namespace graphkeel

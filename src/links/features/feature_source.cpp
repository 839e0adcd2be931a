#include "links/features/feature_source.hpp"

#include <algorithm>

namespace graphkeel {
namespace {

std::span<const Id> in_base(const GraphView& laid, std::span<const Id> nodes) {
  return {nodes.begin(), std::ranges::lower_bound(nodes, laid.base().size())};
}

}  // namespace

std::vector<HistoryFeature> crossed(const std::vector<HistoryFeature>& wholes,
                                    const std::vector<HistoryFeature>& parts,
                                    const std::map<std::string, float>& priors) {
  std::vector<HistoryFeature> features;
  for (const HistoryFeature& whole : wholes) {
    for (const HistoryFeature& part : parts) {
      const std::string name = whole.name + "." + part.name;
      features.push_back({name, whole.needs | part.needs, whole.offset + part.offset,
                          whole.is_count, priors.contains(name) ? priors.at(name) : 0});
    }
  }
  return features;
}

std::span<const Id> links_to_base(const GraphView& laid, Id guest, LinkEnd role) {
  return in_base(laid, laid.known_rows(role).row(guest));
}

std::span<const Id> neighbours_in_base(const GraphView& laid, Id guest) {
  return in_base(laid, laid.neighbour_rows().row(guest));
}

Csr link_matrix(const GraphView& graph) {
  const Csr& links = graph.known(LinkEnd::source);
  if (!graph.bipartite()) return links;
  return links.filtered([&](Pair cell, Index) { return graph.side_of(cell.first) == 0; });
}

}  // namespace graphkeel

#include "links/features/feature_source.hpp"

namespace graphkeel {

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

Csr link_matrix(const GraphView& graph) {
  const Csr& links = graph.known(LinkEnd::source);
  if (!graph.bipartite()) return links;
  return links.filtered([&](Pair cell, Index) { return graph.side_of(cell.first) == 0; });
}

}  // namespace graphkeel

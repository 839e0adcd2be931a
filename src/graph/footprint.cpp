#include "graph/footprint.hpp"

namespace graphkeel {

Index bytes_beside_training(const GraphData& graph) {
  return 70'000'000 + 150 * Index{graph.size()} +
         24 * (graph.link_count() + graph.attributes.values->size());
}

Index bytes_for_keel(const GraphData& graph, Index dim, int ranks) {
  const Index n = graph.size();
  Index vectors = 2 * Index{graph.attributes.count()};
  for (Id node = 0; node < n; ++node)
    vectors +=
        graph.attributes.count() < kEnoughAttributes || graph.attributes.values->count(node) == 0
            ? 1
            : 0;
  // Each rank has its columns of four n x dim buffers, and of the parameters with Adam's state.
  // The root rank also gathers the model.
  const Index floats = dim * ((4 * n + 5 * vectors) / ranks + (ranks > 1 ? n : 0) + vectors) +
                       5 * n * graph.labels.count();
  return 4 * floats + 250 * n + 120 * graph.link_count() + 32 * graph.attributes.values->size();
}

}  // namespace graphkeel

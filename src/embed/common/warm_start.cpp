#include "embed/common/warm_start.hpp"

#include "core/errors.hpp"

namespace graphkeel {

AxisMatches match_axes(const GraphData& graph, const GraphData& old_graph) {
  const auto match = [](const Names& now, const Names& old) {
    return AxisMatch{numbers_among(now, old), old.size()};
  };
  return {{Axis::nodes, match(graph.nodes, old_graph.nodes)},
          {Axis::attributes, match(graph.attributes.names, old_graph.attributes.names)},
          {Axis::labels, match(graph.labels.names, old_graph.labels.names)}};
}

void warm_start(Parameters& parameters, const Tensors& old, const AxisMatches& matches) {
  for (const Block& block : parameters.blocks()) {
    if (!old.has(block.name)) continue;
    const auto old_numbers = [&](Axis axis, Index size, Index old_size) {
      if (old_size != (axis == Axis::units ? size : matches.at(axis).old_size)) {
        fail<UsageError>(
            "The model to start from has another shape of '{}'. Pass the options that it was "
            "fitted with.",
            block.name);
      }
      return axis == Axis::units ? all_ids(size) : matches.at(axis).old_numbers;
    };
    const ConstView from = old.matrix(block.name);
    parameters.assign(block.name, from, old_numbers(block.row_axis, block.rows, from.rows),
                      old_numbers(block.col_axis, block.cols, from.cols));
  }
}

}  // namespace graphkeel

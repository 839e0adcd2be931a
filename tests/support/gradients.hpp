// Hand-written backward passes against finite differences.
#pragma once

#include "learn/nn/parameters.hpp"
#include "support/graphs.hpp"

namespace graphkeel {

inline GraphData tiny_graph() {
  return planted_graph({.nodes = 40,
                        .links = 120,
                        .communities = 3,
                        .attributes = 30,
                        .attributes_per_node = 8,
                        .label_share = 0.6})
      .graph;
}

/// With weights, numeric attributes and several labels on some nodes.
inline GraphData tiny_mixed_graph() {
  GraphData graph = tiny_graph();
  Random random(3, "values");
  weigh_links(graph, [&](Index) { return 0.2F + 5 * to_unit(random.word()); });
  std::fill_n(graph.attributes.kinds.begin(), 12, AttributeKind::numeric);
  edit_attributes(graph, [&](Csr& values) {
    for (float& value : values.values) value = 1 + 9 * to_unit(random.word());
  });
  Array<Pair> labels = graph.labels.of_node.cells();
  for (Index k = 0; k < 8; ++k) labels.push_back({labels[k].first, (labels[k].second + 1) % 3});
  graph.labels.of_node = Csr::from_cells(graph.size(), 3, labels);
  graph.labels.multi = true;
  return graph;
}

/// Its first attributes become a dense block, with a few unknown values.
inline GraphData with_dense_block(GraphData graph, Id width = 6) {
  Random random(4, "dense block");
  Array<float> values(Index{graph.size()} * width);
  for (float& value : values) value = random.below(10) == 0 ? NAN : to_unit(random.word());
  std::fill_n(graph.attributes.kinds.begin(), width, AttributeKind::numeric);
  graph.attributes.values =
      graph.attributes.values->filtered([&](Pair cell, Index) { return cell.second >= width; });
  graph.attributes.dense = {all_ids(width), std::move(values)};
  return graph;
}

inline GraphData tiny_two_sided_graph() {
  GraphData graph = tiny_graph();
  graph.attributes = {.values = Csr::from_cells(graph.size(), 0, {})};
  make_two_sided(graph, 1);
  return graph;
}

/// Moves every value by up to `spread`, away from the special values of the start.
inline void shake(Parameters& parameters, float spread) {
  Random random(1, "shake");
  for (const Block& block : parameters.blocks()) {
    for (float& value : std::span(parameters.value(block.name).data, block.rows * block.cols))
      value += spread * (2 * to_unit(random.word()) - 1);
  }
}

/// `loss` adds its gradient to the parameters', which are on the CPU, and must draw the same
/// samples each time. Every block but those that are `unused` must have a gradient.
inline void expect_gradient_matches(Parameters& parameters, const std::function<double()>& loss,
                                    const Texts& unused = {}, double share = 0.005) {
  const double size = std::max(1.0, std::abs(loss()) / 5);  // rounding grows with the loss
  const Tensors gradients = parameters.tensors(parameters.gradients());
  Random random(2, "directions");
  for (const Block& block : parameters.blocks()) {
    const View value = parameters.value(block.name);
    const ConstView gradient = gradients.matrix(block.name);
    if (value.size() == 0) continue;
    // Along the gradient's own signs nothing cancels; a random direction sees what it left out.
    for (bool along_signs : {true, false}) {
      Array<float> direction(value.size());
      double expected = 0;
      double scale = 0;
      for (Index i = 0; i < value.size(); ++i) {
        direction[i] = (along_signs ? gradient.data[i] > 0 : random.below(2) == 0) ? 1 : -1;
        expected += direction[i] * gradient.data[i];
        scale += std::abs(gradient.data[i]);
      }
      constexpr float kStep = 1e-3F;
      const Matrix start(value);
      const auto loss_at = [&](float step) {
        for (Index i = 0; i < value.size(); ++i)
          value.data[i] = start.row(0)[i] + step * direction[i];
        return loss();
      };
      const double measured = (loss_at(kStep) - loss_at(-kStep)) / (2 * kStep);
      loss_at(0);
      EXPECT_EQ(scale > 2e-3 * size, std::ranges::count(unused, block.name) == 0)
          << block.name << ": " << scale;
      EXPECT_NEAR(measured, expected, 1e-3 * size + share * scale) << block.name;
    }
  }
}

}  // namespace graphkeel

// The hand-written backward pass of the whole network, against finite differences.
#include "methods/keel/network.hpp"
#include "support/graphs.hpp"

namespace graphkeel {
namespace {

GraphData tiny_graph() {
  return planted_graph({.nodes = 40,
                        .links = 120,
                        .communities = 3,
                        .attributes = 30,
                        .attributes_per_node = 8,
                        .label_share = 0.6})
      .graph;
}

void expect_gradients_match(const GraphData& graph) {
  const auto backend = make_cpu_backend(Context(1));
  const Recipe recipe(Settings({{"dim", 7}, {"hops", 3}, {"attribute-mask", 0.3}}, fit_options()));
  const KeelInputs inputs(graph);
  std::vector<Block> blocks = keel_blocks(graph, inputs, recipe);
  for (Block& block : blocks) block.spread = 0.4F;  // away from the special values of the start
  Parameters parameters(*backend, blocks, 1);
  Network network(*backend, parameters, recipe, graph, inputs);
  std::vector<Id> guesses(graph.size(), kNone);
  std::fill_n(guesses.begin(), 20, 1);
  network.set_guesses(guesses);

  const auto loss = [&] {  // always the first two epochs, so the masks and samples stay the same
    double sum = 0;
    for (Index epoch : {1, 2}) {
      for (const auto& [task, value] : network.add_gradient(epoch)) sum += value;
    }
    return sum;
  };
  loss();
  const Tensors gradients = parameters.tensors(parameters.gradients());
  Random random(2, "directions");
  for (const Block& block : blocks) {
    const View value = parameters.value(block.name);
    const ConstView gradient = gradients.matrix(block.name);
    if (value.size() == 0) continue;
    // Along the gradient's own signs nothing cancels; a random direction sees what it left out.
    for (bool along_signs : {true, false}) {
      std::vector<float> direction(value.size());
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
      EXPECT_GT(scale, 2e-3) << block.name;
      EXPECT_NEAR(measured, expected, 1e-3 + 0.005 * scale) << block.name;
    }
  }
}

TEST(KeelGradient, LinksAttributesAndLabels) { expect_gradients_match(tiny_graph()); }

TEST(KeelGradient, WeightsNumbersAndSeveralLabels) {
  GraphData graph = tiny_graph();
  Random random(3, "values");
  for (Index link = 0; link < graph.link_count(); ++link)
    graph.weights.push_back(0.2F + 5 * to_unit(random.word()));
  std::fill_n(graph.attributes.kinds.begin(), 12, AttributeKind::numeric);
  for (float& value : graph.attributes.values.values) value = 1 + 9 * to_unit(random.word());
  std::vector<Pair> labels = graph.labels.of_node.cells();
  for (Index k = 0; k < 8; ++k) labels.push_back({labels[k].first, (labels[k].second + 1) % 3});
  graph.labels.of_node = Csr::from_cells(graph.size(), 3, labels);
  graph.labels.multi = true;
  expect_gradients_match(graph);
}

TEST(KeelGradient, TwoSidesWithoutAttributes) {
  GraphData graph = tiny_graph();
  graph.attributes = {.values = Csr::from_cells(graph.size(), 0, {})};
  for (Id node = 0; node < graph.size(); ++node) graph.side.push_back(node % 3 == 0 ? 1 : 0);
  std::erase_if(graph.links, [&](Pair link) { return !graph.may_link(link.first, link.second); });
  expect_gradients_match(graph);
}

}  // namespace
}  // namespace graphkeel

#include "embed/keel/train/network.hpp"
#include "graph/locality.hpp"
#include "support/gradients.hpp"

namespace graphkeel {
namespace {

void expect_keel_gradient_matches(const GraphData& graph, bool with_squares = false) {
  const auto backend = make_cpu_backend(Context(1));
  const Settings settings(
      {{"dim", 7}, {"hops", 3}, {"attribute-mask", 0.3}, {"free-vectors", "all"}}, fit_options());
  const KeelConfig config(settings, graph);
  const KeelInputs inputs(graph, settings);
  std::vector<Block> blocks = keel_blocks(graph, inputs, config);
  for (Block& block : blocks) block.spread = 0.4F;  // away from the special values of the start
  Parameters parameters(*backend, blocks, 1);
  Network network(*backend, parameters, config,
                  local_graph(graph, local_order(graph, Context(1)), inputs, Context(1)), inputs);
  Array<Id> pseudo_labels(graph.size(), kNone);
  std::fill_n(pseudo_labels.begin(), 20, 1);
  network.set_pseudo_labels(pseudo_labels);

  const float weight = with_squares ? 0.7F : 1;
  expect_gradient_matches(parameters, [&] {
    double sum = 0;
    for (Index epoch : {1, 2}) {
      for (const auto& [task, value] :
           network
               .add_gradient({epoch}, {{"links", weight}, {"attributes", weight}, {"labels", 1}},
                             with_squares)
               .losses)
        sum += (task == "labels" ? 1 : weight) * value;
    }
    return sum;
  });
}

TEST(KeelGradient, LinksAttributesAndLabels) { expect_keel_gradient_matches(tiny_graph()); }
TEST(KeelGradient, WeightedTasksTakenApart) { expect_keel_gradient_matches(tiny_graph(), true); }
TEST(KeelGradient, WeightsNumbersAndSeveralLabels) {
  expect_keel_gradient_matches(tiny_mixed_graph());
}
TEST(KeelGradient, ADenseBlock) {
  expect_keel_gradient_matches(with_dense_block(tiny_mixed_graph()));
}
TEST(KeelGradient, TwoSidesWithoutAttributes) {
  expect_keel_gradient_matches(tiny_two_sided_graph());
}

}  // namespace
}  // namespace graphkeel

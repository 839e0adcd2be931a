#include <numeric>

#include "device/shared_device.hpp"
#include "labels/network/message_training.hpp"
#include "learn/statistics/metrics.hpp"
#include "support/emulated_gpu.hpp"
#include "support/events.hpp"
#include "support/gradients.hpp"

namespace graphkeel {
namespace {

MessageGraph message_graph(const GraphData& graph, Index outputs) {
  const Context context(1);
  MessageGraph messages(graph, OwnColumns(graph.attributes, context), message_channels(graph),
                        context);
  messages.marked = Matrix(graph.size(), outputs + 1);
  return messages;
}

TEST(MessageNetwork, HasItsGradient) {
  const Graph events = event_graph(planted_events(40, 200));
  MessageGraph graph = message_graph(*GraphAccess::data(events), 2);
  ASSERT_EQ(graph.means.size(), 2);  // out and in
  for (Id node = 0; node < graph.size(); node += 2)
    graph.marked(node, node % 4 / 2) = graph.marked(node, 2) = 1;
  const auto backend = make_cpu_backend(Context(1));
  const MessageShape shape{graph.inputs.cols(), 2, 2, 8, 2};
  Parameters parameters(*backend, shape.blocks(), 0);
  shake(parameters, 0.1F);
  MessageNetwork network(*backend, parameters, shape, graph.size(), true);
  const MessageBatch batch(*backend, graph, true);
  const auto loss = [&] {
    backend->zero(parameters.gradients().column());
    // Half the sum of the squares, whose gradient is the scores themselves.
    const View scores = network.train_forward(batch, graph.marked, 0.2F, {1});
    const double sum =
        std::inner_product(scores.data, scores.data + scores.size(), scores.data, 0.0);
    network.backward(batch, graph.marked, 0.2F, {1});
    return sum / 2;
  };
  expect_gradient_matches(parameters, loss, {"layers/0/moments", "layers/1/moments"}, 0.03);
}

/// A directed chain with one input of +1 or -1. A node's label is the input two links behind it.
struct Chain {
  static constexpr Id kLength = 600;

  Chain() : graph(chain()) {
    Random random(0, "chain");
    graph.inputs = Matrix(kLength, 1);
    for (Id node = 0; node < kLength; ++node) {
      graph.inputs(node, 0) = random.below(2) == 0 ? -1 : 1;
      if (node % 3 == 0) continue;
      graph.marked(node, 0) = label_of(node) ? 1 : 0;
      graph.marked(node, 1) = 1;
    }
  }

  static MessageGraph chain() {
    Array<Event> links;
    for (Id node = 1; node < kLength; ++node) links.push_back({node - 1, node, 0});
    return message_graph(*GraphAccess::data(event_graph(links)), 1);
  }

  bool label_of(Id node) const { return node >= 2 && graph.inputs(node - 2, 0) > 0; }

  Tensors trained(const Context& context, Id batches) const {
    std::vector<MessageGraph> parts;
    for (Id k = 0; k < batches; ++k)
      parts.push_back(graph.part(all_ids(kLength * (k + 1) / batches, kLength * k / batches), 8));
    Tensors saved;
    on_device(context, [&](Backend& backend) {
      saved = train_message_network(
          parts, MessageOutput::sigmoid, Array{0.0F}, 0, backend, context,
          {.width = 8, .layers = 3, .steps = 120, .rate = 0.04F, .dropout = 0.1F});
    });
    return saved;
  }

  double auc_of(const Tensors& saved) const {
    const Matrix scores = message_scores(graph, saved, all_ids(kLength), Context(2));
    Array<float> by_label[2];
    for (Id node = 0; node < kLength; node += 3)
      by_label[label_of(node) ? 1 : 0].push_back(scores(node, 0));
    return auc(by_label[1], by_label[0]);
  }

  MessageGraph graph;
};

TEST(MessageNetwork, LearnsADirectedPatternInBatchesAndOnAGpu) {
  const Chain chain;
  const Context gpu = Context(2).with_device(std::make_shared<SharedDevice>(make_emulated_gpu(1)));
  EXPECT_GT(chain.auc_of(chain.trained(Context(2), 1)), 0.97);
  EXPECT_GT(chain.auc_of(chain.trained(Context(2), 3)), 0.97);
  EXPECT_GT(chain.auc_of(chain.trained(gpu, 1)), 0.97);
}

TEST(MessageNetwork, NeverReadsTheLabelOfTheNodeThatItScores) {
  Chain chain;
  const Tensors saved = chain.trained(Context(2), 1);
  const auto scores = [&] {
    const Matrix both = message_scores(chain.graph, saved, Array{100, 99}, Context(1));
    return std::pair(both(0, 0), both(1, 0));
  };
  const auto [own, neighbours] = scores();
  chain.graph.marked(100, 0) = 1 - chain.graph.marked(100, 0);
  EXPECT_EQ(scores().first, own);
  EXPECT_NE(scores().second, neighbours);
}

}  // namespace
}  // namespace graphkeel

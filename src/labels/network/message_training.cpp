#include "labels/network/message_training.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "learn/nn/optimiser.hpp"

namespace graphkeel {
namespace {

constexpr const char* kShownShare = "shown_share";

float one_cycle(Index step, const MessageTrainingConfig& config) {
  const float done = (static_cast<float>(step) + 0.5F) / static_cast<float>(config.steps);
  const float height = std::min(done / config.warm_up, (1 - done) / (1 - config.warm_up));
  return config.rate * (1 - std::cos(std::numbers::pi_v<float> * height)) / 2;
}

}  // namespace

Tensors train_message_network(std::span<const MessageGraph> batches, MessageOutput output,
                              std::span<const float> base, std::uint64_t seed, Backend& backend,
                              const Context& context, const MessageTrainingConfig& config) {
  const MessageShape shape{batches[0].inputs.cols(), std::ssize(batches[0].means), std::ssize(base),
                           config.width, config.layers};
  std::vector<MessageBatch> placed;
  Index max_rows = 0;
  for (const MessageGraph& batch : batches) {
    placed.emplace_back(backend, batch, true);
    max_rows = std::max(max_rows, batch.size());
  }
  Parameters parameters(backend, shape.blocks(config.decay), seed);
  upload(backend, {base.data(), 1, shape.outputs}, parameters.value("last_bias"));
  Optimiser adam(backend, parameters);
  MessageNetwork network(backend, parameters, shape, max_rows, true);
  const DeviceMatrix room(backend, max_rows, shape.outputs + 1);
  for (Index step = 0; step < config.steps; ++step) {
    context.stop_if_cancelled();
    const MessageBatch& batch = placed[step % std::ssize(placed)];
    const CounterRng rng{seed, stream_key("message passing"), static_cast<std::uint32_t>(step)};
    const View shown = room.slice(0, batch.marked.rows);
    backend.step([&] {
      backend.for_cells(shown,
                        HideLabels{rng.of("labels"), config.hidden_share, batch.marked, shown});
      const View scores = network.train_forward(batch, shown, config.dropout, rng);
      if (output == MessageOutput::softmax) backend.softmax_rows(scores, nullptr);
      backend.for_cells(scores, HiddenLabelGradient{output == MessageOutput::sigmoid ? 1.0F : 0,
                                                    1 / static_cast<float>(max_rows), batch.marked,
                                                    shown, scores});
      network.backward(batch, shown, config.dropout, rng);
      adam.step(one_cycle(step, config));
    });
  }
  Tensors saved = parameters.tensors(parameters.values());
  saved.set(kShownShare, Array{1 - config.hidden_share});
  return saved;
}

// A node without a label sees all labels, each as strong as it was on average in training. The
// labelled nodes are in two folds, each of which sees the other.
Matrix message_scores(const MessageGraph& graph, const Tensors& network, std::span<const Id> nodes,
                      const Context& context) {
  constexpr int kUnlabelled = 2;
  const Index outputs = graph.marked.cols() - 1;
  const MessageShape shape =
      MessageShape::of(network, graph.inputs.cols(), std::ssize(graph.means), outputs);
  const float strength = network.span<float>(kShownShare, 1)[0];
  const auto backend = make_cpu_backend(context);
  Parameters parameters(*backend, shape.blocks(), 0);
  for (const Block& block : parameters.blocks())
    parameters.write(parameters.values(), block.name, network);
  const MessageBatch batch(*backend, graph, false);
  MessageNetwork layers(*backend, parameters, shape, graph.size(), false);
  const HashRng coins(CounterRng{0, stream_key("message folds")});
  const auto fold_of = [&](Id node) {
    return graph.marked(node, outputs) == 0 ? kUnlabelled : static_cast<int>(coins(node) % 2);
  };
  Matrix shown(graph.size(), outputs + 1);
  Matrix scores(std::ssize(nodes), outputs);
  for (int fold = 0; fold <= kUnlabelled; ++fold) {
    if (std::ranges::count(nodes, fold, fold_of) == 0) continue;
    for (Id node = 0; node < graph.size(); ++node) {
      const float factor = fold == kUnlabelled
                               ? strength
                               : (fold_of(node) == fold ? 0 : std::min(2 * strength, 1.0F));
      for (Index k = 0; k <= outputs; ++k) shown(node, k) = factor * graph.marked(node, k);
    }
    const ConstView all = layers.forward(batch, shown);
    for (Index i = 0; i < scores.rows(); ++i) {
      if (fold_of(nodes[i]) == fold) std::copy_n(all.row(nodes[i]), outputs, scores.row(i));
    }
  }
  return scores;
}

}  // namespace graphkeel

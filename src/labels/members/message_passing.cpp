// The message-passing network, for labels that follow from a pattern several links deep.
#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "device/shared_device.hpp"
#include "labels/members/member.hpp"
#include "labels/network/message_training.hpp"

namespace graphkeel {
namespace {

struct MessageMemberConfig {
  Index min_labels = 1000;  ///< to train on; with fewer, the other members do better
  Index max_outputs = 64;
  Index max_batch = 30'000;  ///< nodes; a larger graph is trained in pieces that are linked closely
  Index max_neighbours = 32;  ///< of each kind, in training
  MessageTrainingConfig full = {};
  /// The pilot is a small network on one such piece: so many nodes, or this share if that is more,
  /// but no more than hold about so many labels.
  Index pilot_nodes = 10'000;
  double pilot_share = 0.125;
  double pilot_labels = 4000;
  Index pilot_neighbours = 8;
  MessageTrainingConfig pilot = {
      .width = 32, .layers = 4, .steps = 60, .rate = 0.04F, .dropout = 0};
  double min_pilot_gain = 0.015;  ///< the share of the other members' loss that it must remove
};
constexpr MessageMemberConfig kMessages;

void mark_labels(const NodeTargets& targets, std::span<const Id> nodes, MessageGraph& graph) {
  graph.marked = Matrix(graph.size(), targets.outputs() + 1);
  for (Id node : nodes) {
    targets.for_each(node, [&](Id output, float target) { graph.marked(node, output) = target; });
    graph.marked(node, targets.outputs()) = 1;
  }
}

class MessagePassing final : public Member {
 public:
  explicit MessagePassing(const LabelLoss& loss) : loss_(loss) {}

  std::vector<Matrix> fit(const MemberInputs& inputs, const Context& context) override {
    const LabelSplit& rows = inputs.rows;
    if (rows.folds.size() > 1 || std::ssize(rows.folds[0].trained) < kMessages.min_labels ||
        inputs.targets.outputs() > kMessages.max_outputs)
      return {};
    std::optional<Phase> phase(std::in_place, context.trace(), "labels/pilot");
    channels_ = message_channels(inputs.graph);
    MessageGraph graph(inputs.graph, inputs.features.own, channels_, context);
    moments_ = graph.input_moments();
    graph.standardise(moments_);
    mark_labels(inputs.targets, picked(rows.nodes, rows.folds[0].trained), graph);
    const Array<Id> order = inputs.first_stage.local_order(context);
    const Array<Id> tune = picked(rows.nodes, rows.tune);
    const Array<bool> wanted = pilot(graph, order, tune, inputs, context);
    if (std::ranges::count(wanted, true) == 0) return {};

    phase.emplace(context.trace(), "labels/network");
    network_ = train(batches_of(graph, order), inputs, context, kMessages.full);
    const Matrix scores = over_prior(message_scores(graph, network_, tune, context), inputs.prior);
    std::vector<Matrix> views;
    for (const bool is_wanted : wanted)
      views.push_back(is_wanted ? Matrix(scores.view()) : Matrix(scores.rows(), scores.cols()));
    return views;
  }

  Tensors tensors() const override {
    Tensors saved = network_;
    saved.set("channels", channels_);
    saved.set("input_moments", Matrix(moments_.view()));
    return saved;
  }

  void load(const Tensors& saved, const LabelFeatures& /*features*/,
            const GraphData& graph) override {
    network_ = saved;
    channels_ = saved.vector<Step>("channels");
    moments_ = Matrix(saved.matrix("input_moments", 2));
    const Array<Step> steps = steps_of(graph.schema);
    for (const Step step : channels_) {
      if (step != kNone && !std::ranges::binary_search(steps, step))
        fail("The tensor 'channels' names a relation that is not in the graph.");
    }
    MessageShape::of(saved, moments_.cols(), std::ssize(channels_),
                     NodeTargets(graph, nullptr).outputs());
  }

  Matrix scores(const FeatureBlock& block, const Context& context) const override {
    MessageGraph graph(block.graph, block.own, channels_, context);
    if (graph.inputs.cols() != moments_.cols())
      fail("The model's network does not fit its graph. Fit it again.");
    graph.standardise(moments_);
    mark_labels(block.targets, labelled_nodes(block.graph), graph);
    return over_prior(message_scores(graph, network_, block.nodes, context), block.prior);
  }

 private:
  Matrix over_prior(Matrix scores, std::span<const float> prior) const {
    for (Index k = 0; k < scores.cols(); ++k) {
      const float base = loss_.prior_score(prior[k]);
      for (Index i = 0; i < scores.rows(); ++i) scores(i, k) -= base;
    }
    return scores;
  }

  /// Stretches of `order`, but for those without labels.
  static std::vector<MessageGraph> batches_of(const MessageGraph& graph,
                                              std::span<const Id> order) {
    const Index count = chunk_count(graph.size(), kMessages.max_batch);
    std::vector<MessageGraph> batches;
    for (Index k = 0; k < count; ++k) {
      const Index first = graph.size() * k / count;
      const auto nodes = order.subspan(first, graph.size() * (k + 1) / count - first);
      const auto is_labelled = [&](Id node) {
        return graph.marked(node, graph.marked.cols() - 1) > 0;
      };
      if (std::ranges::any_of(nodes, is_labelled))
        batches.push_back(graph.part(nodes, kMessages.max_neighbours));
    }
    return batches;
  }

  Tensors train(std::span<const MessageGraph> batches, const MemberInputs& inputs,
                const Context& context, const MessageTrainingConfig& config) const {
    MessageOutput output = loss_.logistic() ? MessageOutput::sigmoid : MessageOutput::identity;
    if (!inputs.graph.labels.multi && inputs.targets.outputs() > 1) output = MessageOutput::softmax;
    Array<float> base;
    for (float mean : inputs.prior) base.push_back(loss_.prior_score(mean));
    Tensors trained;
    on_device(context, [&](Backend& backend) {
      trained = train_message_network(batches, output, base, inputs.seed, backend, context, config);
    });
    return trained;
  }

  /// For each view, whether a small network gains enough on its tune rows to train the large one.
  Array<bool> pilot(const MessageGraph& graph, std::span<const Id> order, std::span<const Id> tune,
                    const MemberInputs& inputs, const Context& context) const {
    const double share = std::min(
        kMessages.pilot_share, kMessages.pilot_labels / static_cast<double>(inputs.rows.trainable));
    const Index size =
        std::clamp<Index>(std::llround(share * static_cast<double>(graph.size())),
                          std::min(kMessages.pilot_nodes, graph.size()), graph.size());
    const Array<Id> places = inverse_of(order);
    Array<Id> rows = all_ids(std::ssize(tune));
    // The stretch with the most tune rows, since labels may gather in one part of a graph.
    Array<Index> counts(chunk_count(graph.size(), size));
    for (Id node : tune) ++counts[places[node] / size];
    const Index first =
        std::min((std::ranges::max_element(counts) - counts.begin()) * size, graph.size() - size);
    std::erase_if(rows, [&](Id row) {
      return places[tune[row]] < first || places[tune[row]] >= first + size;
    });
    Array<Id> inside;
    for (Id row : rows) inside.push_back(static_cast<Id>(places[tune[row]] - first));

    const MessageGraph piece = graph.part(order.subspan(first, size), kMessages.pilot_neighbours);
    const Tensors small = train({&piece, 1}, inputs, context, kMessages.pilot);
    const Matrix found = over_prior(message_scores(piece, small, inside, context), inputs.prior);
    Matrix scores(std::ssize(tune), found.cols());
    for (Index k = 0; k < found.rows(); ++k)
      std::copy_n(found.row(k), found.cols(), scores.row(rows[k]));
    Array<bool> wanted;
    for (const double gain : inputs.gains(scores, rows))
      wanted.push_back(gain >= kMessages.min_pilot_gain);
    return wanted;
  }

  const LabelLoss& loss_;
  Array<Step> channels_;
  Matrix moments_;  // of the inputs
  Tensors network_;
};

}  // namespace

std::unique_ptr<Member> make_network(const LabelLoss& loss) {
  return std::make_unique<MessagePassing>(loss);
}

}  // namespace graphkeel

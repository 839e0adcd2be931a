#include "embed/jame/jame.hpp"

#include "embed/common/probed_learner.hpp"
#include "embed/jame/jame_network.hpp"

namespace graphkeel {
namespace {

constexpr Index kJameEpochs = 8;

OptionSpecs jame_options() {
  OptionSpecs specs = {
      {"hidden", 300, "Units in a hidden layer", 1, 65536},
      {"batch", 32, "Nodes in a step", 1, 65536},
      {"rate", 1e-3, "The learning rate", 1e-6, 1},
      {"zeros", 32, "Absent links, and absent attributes, that are sampled for each node", 1, 4096},
      {"attribute-weight", 1.0, "A fixed factor on the loss of the attributes", 1e-3, 1e4},
      {"read-attributes", true, "Feed the attribute encoder a node's attributes, not its links"},
  };
  std::ranges::move(task_weight_options("jame"), std::back_inserter(specs));
  return specs;
}

class JameLearner final : public SteppedLearner {
 public:
  JameLearner(GraphPtr graph, const Settings& settings, const Resources& resources)
      : SteppedLearner(graph, settings, resources, jame_blocks(*graph, settings)),
        batch_(settings.integer("batch")),
        steps_(chunk_count(graph_->size(), batch_)),
        weights_(backend_, {"links", "attributes", "labels"}, settings,
                 steps_ * settings.integer_or("epochs", kJameEpochs)) {
    use(graph_);
  }

  Schedule schedule() const override { return {.epochs = kJameEpochs}; }

  void use(GraphPtr graph) override {
    graph_ = std::move(graph);
    network_.emplace(backend_, parameters_, weights_, *graph_, coding_, settings_);
  }

  Scores run_epoch(Index epoch) override {
    network_->set_order(shuffled(all_ids(graph_->size()), epoch));
    for (Index k = 0; k < steps_; ++k) {
      const Share batch{k * batch_, std::min(batch_, graph_->size() - k * batch_)};
      const Share own = comm_.share_of(batch.count);
      take_step(settings_.real("rate"), [&] {
        network_->add_gradient(batch, {batch.first + own.first, own.count},
                               rng_at((epoch - 1) * steps_ + k));
        comm_.sum(weights_.step_sums());
        weights_.update();
      });
    }
    return weights_.take_losses();
  }

  Scores task_weights() const override { return weights_.weights(); }

  Tensors state() const override {
    Tensors state = SteppedLearner::state();
    state.merge(weights_.state(), "tasks/");
    return state;
  }

  void restore(const Tensors& state) override {
    SteppedLearner::restore(state);
    weights_.restore(state.under("tasks/"));
  }

 private:
  Matrix embed() override {
    return jame_embeddings(backend_, parameters_, network_->inputs(), all_ids(graph_->size()));
  }

  /// The decoders of attributes and labels are the heads. Links get the paper's own probe, which
  /// also serves new nodes.
  Tensors extras() override {
    const auto host = [&](const char* name) { return download(backend_, parameters_.value(name)); };
    Tensors tensors;
    tensors.set("reads_attributes", Array<std::uint8_t>{network_->inputs().attributes.has_value()});
    if (graph_->attributes.count() > 0) {
      tensors.set("attribute_head/weights", host("attribute_decoder"));
      tensors.set("attribute_head/bias", transposed(host("attribute_decoder_bias")));
    }
    if (graph_->labels.count() > 0) {
      tensors.set("label_head/weights", transposed(host("label_decoder")));
      tensors.set("label_head/bias", host("label_decoder_bias"));
    }
    return tensors;
  }

  Index batch_;
  Index steps_;  // in an epoch
  TaskWeights weights_;
  std::optional<JameNetwork> network_;
};

Traits jame_traits(const GraphData& graph, const Settings& settings, int /*ranks*/) {
  const Index per_node =
      Index{sizeof(float)} * (settings.integer("hidden") + settings.integer("dim"));
  return {
      .bytes = bytes_to_train(jame_blocks(graph, settings)) + per_node * graph.size() +
               80 * graph.link_count() + 24 * graph.attributes.values->size(),
      .embeds_from_attributes = settings.flag("read-attributes") && graph.attributes.count() > 0};
}

Matrix encode_jame_new_nodes(const NewNodeBatch& added) {
  const auto backend = make_cpu_backend(added.context);
  Parameters parameters(*backend, added.model.under("parameters/"));
  const bool reads_attributes = added.model.span<std::uint8_t>("reads_attributes", 1)[0] != 0;
  const JameInputs inputs(*backend, added.grown, added.coding, added.trained, reads_attributes);
  Matrix vectors = jame_embeddings(*backend, parameters, inputs, added.nodes());
  const SparseView links = inputs.links.view();
  added.forget_unknown(vectors, [&](Id node) {
    return links.end[node] > links.begin[node] ||
           (reads_attributes && added.grown.attributes.values->count(node) > 0);
  });
  return vectors;
}

}  // namespace

Method jame_method() {
  return {"jame",
          jame_options,
          refuse_negative_weights,
          jame_traits,
          make_learner<JameLearner>,
          open_with<encode_jame_new_nodes>};
}

}  // namespace graphkeel

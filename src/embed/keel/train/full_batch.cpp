// An epoch is one step on the whole graph.
#include "core/storage.hpp"
#include "embed/keel/keel.hpp"
#include "embed/keel/train/trainer.hpp"
#include "graph/locality.hpp"
#include "learn/nn/optimiser.hpp"

namespace graphkeel {
namespace {

class FullBatchTrainer final : public KeelTrainer {
 public:
  FullBatchTrainer(const GraphData& graph, const KeelConfig& config, const KeelInputs& inputs,
                   const Resources& resources)
      : backend_(resources.backend),
        context_(resources.context),
        config_(config),
        inputs_(inputs),
        table_rows_(graph.links.size()),
        order_(local_order(graph, context_)),
        parameters_(backend_, keel_blocks(graph, inputs, config), config.seed),
        adam_(backend_, parameters_, config.averaged_epochs) {
    build(graph);
  }

  Parameters& parameters() override { return parameters_; }

  void set_free_vectors(ConstView from, std::span<const Id> rows) override {
    parameters_.assign(kNodeTable, from, rows, all_ids(config_.dim));
  }

  void use(const GraphPtr& graph) override {
    LinkState links = network_->link_state(context_);
    network_.reset();  // first, so that two are never in memory
    build(*graph);
    network_->set_link_state(links);
    network_->fix_trust(fixed_trust_);
    network_->set_pseudo_labels(pseudo_labels_);
  }

  void fix_trust(std::span<const float> of_rows) override {
    fixed_trust_ = of_rows;
    network_->fix_trust(of_rows);
  }

  void set_pseudo_labels(std::span<const Id> of_nodes) override {
    pseudo_labels_ = of_nodes;
    network_->set_pseudo_labels(of_nodes);
  }

  Network::Report run_epoch(Index epoch, const Scores& weights, bool with_norms) override {
    const StorageScope hot(Storage::current().in_memory());
    return network_->add_gradient({epoch}, weights, with_norms, [&] { adam_.step(config_.rate); });
  }

  LinkState link_state() const override { return network_->link_state(context_); }

  Tensors model(std::span<const float> /*trust*/) override {  // the network has the same
    Tensors tensors = network_->embed(adam_.average());
    tensors.merge(parameters_.tensors(adam_.average()));
    if (std::ssize(order_) >= kPreparedNodes) tensors.set(kNodeOrder, order_);
    return tensors;
  }

  Tensors state() const override {
    Tensors state;
    state.merge(adam_.state(), "adam/");
    state.merge(network_->link_state(context_).tensors(), "links/");
    return state;
  }

  void restore(const Tensors& state) override {
    adam_.restore(state.under("adam/"));
    network_->set_link_state(LinkState::from(state.under("links/"), table_rows_));
  }

 private:
  void build(const GraphData& graph) {
    const StorageScope hot(Storage::current().in_memory());
    network_.emplace(backend_, parameters_, config_, local_graph(graph, order_, inputs_, context_),
                     inputs_);
  }

  Backend& backend_;
  Context context_;
  const KeelConfig& config_;
  const KeelInputs& inputs_;
  Index table_rows_;
  Array<Id> order_;
  Parameters parameters_;
  Optimiser adam_;
  std::optional<Network> network_;
  std::span<const float> fixed_trust_;
  std::span<const Id> pseudo_labels_;
};

}  // namespace

std::unique_ptr<KeelTrainer> make_full_batch_trainer(const GraphPtr& graph,
                                                     const KeelConfig& config,
                                                     const KeelInputs& inputs,
                                                     const Resources& resources) {
  const StorageScope hot(Storage::current().in_memory());
  return std::make_unique<FullBatchTrainer>(*graph, config, inputs, resources);
}

}  // namespace graphkeel

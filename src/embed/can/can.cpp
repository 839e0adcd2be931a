#include "embed/can/can.hpp"

#include "device/functors/can/gaussian_items.hpp"
#include "embed/common/pair_head.hpp"
#include "embed/common/truths.hpp"
#include "embed/features/propagated.hpp"
#include "learn/nn/layers.hpp"

namespace graphkeel {

/// A diagonal Gaussian for each row of a hidden layer, from the parameters name_mean and
/// name_log_sigma.
class GaussianLayer {
 public:
  GaussianLayer(Backend& backend, Parameters& parameters, const std::string& name, Index inputs,
                Index rows)
      : backend_(backend),
        mean_(backend, parameters, name + "_mean", inputs, rows, Activation::identity),
        log_sigma_(backend, parameters, name + "_log_sigma", inputs, rows, Activation::identity),
        noise_(backend, rows, mean_.width()),
        sample_(backend, rows, mean_.width()) {}

  View means(ConstView hidden) { return mean_.forward(hidden); }
  /// Adds the divergence from the prior, over rows^2, to `loss`, and zeroes grads().
  View sample(ConstView hidden, const CounterRng& rng, float* loss) {
    mean_.forward(hidden);
    log_sigma_.forward(hidden);
    backend_.for_items(chunk_count(noise_.size(), 4), DrawNormals{rng, noise_.size(), noise_.data});
    backend_.for_cells(sample_, functor(), {loss});
    backend_.zero(grads());
    return sample_;
  }

  /// By the sample.
  View grads() const { return mean_.grads(); }
  void backward(View d_hidden) {
    backend_.for_cells(sample_, SampleGaussianBackward{functor(), grads(), log_sigma_.grads()});
    mean_.backward(d_hidden);
    log_sigma_.backward(d_hidden, Write::add);
  }

 private:
  SampleGaussian functor() const {
    const auto rows = static_cast<float>(sample_.rows);
    return {mean_.output(), log_sigma_.output(), noise_, 1 / (rows * rows), sample_};
  }

  Backend& backend_;
  Dense mean_;
  Dense log_sigma_;
  DeviceMatrix noise_;
  DeviceMatrix sample_;
};

/// hidden = a ReLU(a x w)
class CanNodeEncoder {
 public:
  CanNodeEncoder(Backend& backend, Parameters& parameters, const Csr& inputs,
                 const Csr& propagation)
      : backend_(backend),
        inputs_(backend, inputs),
        normalised_adjacency_(backend, propagation),
        rows_(backend, all_ids(inputs.rows())),
        first_(backend, parameters, "node_hidden", inputs_, inputs.rows(), Activation::identity),
        rectified_(backend, inputs.rows(), first_.width()),
        hidden_(backend, inputs.rows(), first_.width()),
        d_hidden_(backend, inputs.rows(), first_.width()),
        gaussians_(backend, parameters, "node", first_.width(), inputs.rows()) {}

  View hidden() {
    backend_.sparse_product(
        {normalised_adjacency_.view(), first_.forward(rows_.data(), rows_.size()), rectified_});
    activate(backend_, Activation::relu, rectified_);
    backend_.sparse_product({normalised_adjacency_.view(), rectified_, hidden_});
    return hidden_;
  }

  /// From gaussians().grads(). The spreading matrix must be symmetric.
  void backward() {
    gaussians_.backward(d_hidden_);
    const View d_rectified = hidden_;
    backend_.sparse_product({normalised_adjacency_.view(), d_hidden_, d_rectified});
    activate_backward(backend_, Activation::relu, rectified_, d_rectified);
    backend_.sparse_product({normalised_adjacency_.view(), d_rectified, first_.grads()});
    first_.backward();
  }

  GaussianLayer& gaussians() { return gaussians_; }

 private:
  Backend& backend_;
  DeviceCsr inputs_;
  DeviceCsr normalised_adjacency_;
  Buffer<Id> rows_;
  InputLayer first_;
  DeviceMatrix rectified_;
  DeviceMatrix hidden_;
  DeviceMatrix d_hidden_;
  GaussianLayer gaussians_;
};

/// hidden = tanh(transpose(x) v + b)
class CanAttributeEncoder {
 public:
  CanAttributeEncoder(Backend& backend, Parameters& parameters, const Csr& inputs)
      : holders_(backend, inputs.transposed()),
        rows_(backend, all_ids(inputs.cols)),
        first_(backend, parameters, "attribute_hidden", holders_, inputs.cols, Activation::tanh),
        gaussians_(backend, parameters, "attribute", first_.width(), inputs.cols) {}

  View hidden() { return first_.forward(rows_.data(), rows_.size()); }
  void backward() {
    gaussians_.backward(first_.grads());
    first_.backward();
  }

  GaussianLayer& gaussians() { return gaussians_; }

 private:
  DeviceCsr holders_;
  Buffer<Id> rows_;
  InputLayer first_;
  GaussianLayer gaussians_;
};

namespace {

constexpr Index kCanOnes = 32;

OptionSpecs can_options() {
  return {{"hidden", 64, "Units in a hidden layer", 1, 65536},
          {"rate", 0.01, "The learning rate", 1e-6, 1},
          {"zeros", 16, "Absent links, and absent attributes, that are sampled for each node", 1,
           4096}};
}

std::vector<Block> can_blocks(const GraphData& graph, const Settings& settings) {
  const Index h = settings.integer("hidden");
  const Index d = settings.integer("dim");
  const Index f = graph.attributes.count();
  std::vector<Block> blocks = {{.name = "node_hidden",
                                .rows = f,
                                .cols = h,
                                .spread = spread_for(f + h),
                                .row_axis = Axis::attributes},
                               {"node_mean", h, d, 0, spread_for(h + d)},
                               {"node_log_sigma", h, d, 0, spread_for(h + d)}};
  add_biased(blocks, {.name = "attribute_hidden",
                      .rows = graph.size(),
                      .cols = h,
                      .spread = spread_for(graph.size() + h),
                      .row_axis = Axis::nodes});
  add_biased(blocks, {"attribute_mean", h, d, 0, spread_for(h + d)});
  add_biased(blocks, {"attribute_log_sigma", h, d, 0, spread_for(h + d)});
  return blocks;
}

Traits can_traits(const GraphData& graph, const Settings& settings, int /*ranks*/) {
  const Index per_row = 4 * (5 * settings.integer("hidden") + 7 * settings.integer("dim")) +
                        32 * (kCanOnes + settings.integer("zeros"));
  return {.bytes = bytes_to_train(can_blocks(graph, settings)) +
                   per_row * (graph.size() + graph.attributes.count()) + 48 * graph.link_count() +
                   32 * graph.attributes.values->size(),
          .embeds_from_attributes = true,
          .runs_on_ranks = false};
}

/// The attributes' vectors stay as they are, since their encoder has a row for each trained node.
Matrix encode_can_new_nodes(const NewNodeBatch& added) {
  const auto backend = make_cpu_backend(added.context);
  Parameters parameters(*backend, added.model.under("parameters/"));
  CanNodeEncoder encoder(*backend, parameters,
                         added.coding.flags_and_numbers(added.grown.attributes),
                         normalised_adjacency(added.grown, {}, added.trained));
  return Matrix(encoder.gaussians().means(
      encoder.hidden().slice(added.first, added.grown.size() - added.first)));
}

}  // namespace

Method can_method() {
  return {"can",
          can_options,
          require_attributes_and_positive_weights,
          can_traits,
          make_learner<CanLearner>,
          open_with<encode_can_new_nodes>};
}

CanLearner::CanLearner(GraphPtr graph, const Settings& settings, const Resources& resources)
    : SteppedLearner(graph, settings, resources, can_blocks(*graph, settings)),
      everyone_(backend_, all_ids(graph_->size())),
      losses_(backend_, 3) {
  use(graph_);
}

CanLearner::~CanLearner() = default;

void CanLearner::use(GraphPtr graph) {
  graph_ = std::move(graph);
  const Index zeros = settings_.integer("zeros");
  const Csr inputs = coding_.flags_and_numbers(graph_->attributes);
  const Csr propagation =
      normalised_adjacency(*graph_, {}, graph_->size());  // has the pattern of A + I
  nodes_.reset();                                         // first, so that two are never in memory
  attributes_.reset();
  nodes_ = std::make_unique<CanNodeEncoder>(backend_, parameters_, inputs, propagation);
  attributes_ = std::make_unique<CanAttributeEncoder>(backend_, parameters_, inputs);
  link_decoder_.emplace(backend_, link_truth(*graph_, propagation), graph_->size(), kCanOnes,
                        zeros);
  attribute_decoder_.emplace(backend_, attribute_truth(graph_->attributes, coding_), graph_->size(),
                             kCanOnes, zeros);
}

void CanLearner::add_gradient(const CounterRng& rng, float* losses) {
  GaussianLayer& of_nodes = nodes_->gaussians();
  GaussianLayer& of_attributes = attributes_->gaussians();
  const View z = of_nodes.sample(nodes_->hidden(), rng.of("nodes"), losses + 2);
  const View a = of_attributes.sample(attributes_->hidden(), rng.of("attributes"), losses + 2);
  const float row_mass = 0.5F / static_cast<float>(z.rows);  // half of each mean
  link_decoder_->add_loss({everyone_.data(), z, row_mass, rng.of("links"), {z, of_nodes.grads()}},
                          of_nodes.grads(), losses);
  attribute_decoder_->add_loss(
      {everyone_.data(), z, row_mass, rng.of("cells"), {a, of_attributes.grads()}},
      of_nodes.grads(), losses + 1);
  nodes_->backward();
  attributes_->backward();
}

Scores CanLearner::run_epoch(Index epoch) {
  take_step(settings_.real("rate"), [&] { add_gradient(rng_at(epoch), losses_.data()); });
  return take_means(losses_, {"links", "attributes", "prior"}, 1);
}

Matrix CanLearner::embed() {
  return download(backend_, nodes_->gaussians().means(nodes_->hidden()));
}

Tensors CanLearner::extras() {
  PairHead head(settings_.integer("dim"));
  std::ranges::fill(head.weights, 1);
  Tensors tensors;
  tensors.merge(head.tensors(), "link_head/");
  tensors.set("attribute_head/weights",
              download(backend_, attributes_->gaussians().means(attributes_->hidden())));
  tensors.set("attribute_head/bias", Matrix(1, graph_->attributes.count()));
  return tensors;
}

}  // namespace graphkeel

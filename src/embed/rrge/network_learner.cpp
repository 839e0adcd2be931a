#include "embed/rrge/network_learner.hpp"

#include <algorithm>
#include <numeric>

#include "device/functors/matrix_cells.hpp"
#include "device/functors/rrge/link_batch_items.hpp"
#include "embed/common/pair_head.hpp"

namespace graphkeel {
namespace {

Array<Pair> links_as_given(const GraphData& graph) {
  Array<Pair> links = graph.links.ends.copy();
  for (Pair& link : links) link = graph.as_given(link);
  return links;
}

Array<float> every_weight(const GraphData& graph) {
  return graph.links.weights.empty() ? Array<float>(graph.links.size(), 1)
                                     : graph.links.weights.copy();
}

/// Counts need the non-links in their true proportion; a classifier takes the batch as it comes.
Array<float> batch_masses(const GraphData& graph, const RrgeConfig& config, Index batch) {
  const auto negatives = static_cast<double>(config.negatives);
  const double non_links = possible_pairs(graph) / static_cast<double>(graph.link_count()) - 1;
  const bool counts = config.loss == PairLoss::count;
  const double link = 1 / static_cast<double>(batch) / (counts ? 1 : 1 + negatives);
  Array<float> masses(batch * (1 + config.negatives),
                      static_cast<float>(counts ? link * non_links / negatives : link));
  for (Index k = 0; k < batch; ++k) masses[k * (1 + config.negatives)] = static_cast<float>(link);
  return masses;
}

}  // namespace

std::vector<Block> network_blocks(const GraphData& graph, const Settings& settings) {
  const RrgeConfig config(settings);
  const Index depth = settings.integer("depth");
  // Under the beta loss, gradients shrink with a power of the density.
  const float epsilon = config.loss == PairLoss::count ? 1e-12F : 1e-8F;
  std::vector<Block> blocks;
  for (Index k = 0; k <= depth; ++k) {
    const Index in = k == 0 ? pair_input_count(graph) : settings.integer("width");
    // The last layer starts small: far from the boundary, the gamma loss has no gradient.
    add_biased(blocks, {.name = "layer" + std::to_string(k),
                        .rows = in,
                        .cols = k == depth ? config.dim : settings.integer("width"),
                        .spread = spread_for(in) * (k == depth ? 0.1F : 1),
                        .epsilon = epsilon});
  }
  blocks[0].row_axis = pair_input_axis(graph);
  const Index entries = std::max<Index>(graph.attributes.values->size() / graph.size(), 1);
  if (settings.integer("batch") * (2 + config.negatives) * entries < blocks[0].rows)
    blocks[0].update = Update::adam_on_used_rows;

  const Array<float> weights = every_weight(graph);
  const double mean = std::accumulate(weights.begin(), weights.end(), 0.0) / possible_pairs(graph);
  blocks.push_back(
      {"alpha", 1, 1, config.loss == PairLoss::count ? static_cast<float>(-std::log(mean)) : 0});
  // Below the lowest weight, so that h rises with the weight from the start.
  const WeightLevels levels(graph, config.bins);
  blocks.push_back({"weight_centre", 1, 1, levels.positions[levels.zero == 0 ? 1 : 0] - 0.5F});
  return blocks;
}

NetworkLearner::NetworkLearner(GraphPtr graph, const Settings& settings, const Resources& resources)
    : SteppedLearner(graph, settings, resources, network_blocks(*graph, settings)),
      config_(settings),
      levels_(*graph_, config_.bins),
      weighs_(config_.loss == PairLoss::ratio && levels_.count() > 2),
      link_columns_(weighs_ ? (config_.dim + 1) / 2 : config_.dim),
      steps_(settings.integer_or("steps", std::clamp<Index>(graph_->link_count() / 200, 100, 500))),
      slow_after_(settings.integer_or(
          "slow-after",
          std::max<Index>(100, 10 * graph_->link_count() / settings.integer("batch")))),
      own_(comm_.share_of(settings.integer("batch"))),
      inputs_(backend_, pair_inputs(*graph_, coding_, config_.scaled)),
      encoder_(backend_, parameters_, inputs_, own_.count * (2 + config_.negatives)),
      ratio_(backend_, levels_, levels_.shares(*graph_, static_cast<double>(graph_->link_count())),
             config_.robustness),
      links_(backend_, links_as_given(*graph_)),
      link_weights_(backend_, every_weight(*graph_)),
      link_levels_(backend_, levels_.of_links(*graph_)),
      nodes_(backend_, own_.count * (2 + config_.negatives)),
      weights_(backend_, own_.count * (1 + config_.negatives)),
      masses_(backend_, batch_masses(*graph_, config_, settings.integer("batch"))),
      link_masses_(backend_, Array(own_.count, 1 / static_cast<float>(settings.integer("batch")))),
      levels_of_batch_(backend_, 2 * own_.count),
      scores_(backend_, 2, weights_.size()),
      sums_(backend_, 2),
      losses_(backend_, 2),
      zero_(backend_, 1) {}

Schedule NetworkLearner::schedule() const {
  return {.epochs = 20, .validate_every = 1, .patience = settings_.integer("patience")};
}

void NetworkLearner::add_head(ConstView outputs, Index first, Index last, Index pairs_per_link,
                              float* total,
                              const std::function<void(ConstView, View, float*)>& add_loss) {
  const View grads{scores_.row(1), own_.count, pairs_per_link};
  const ShiftedProducts products{
      outputs, 2 + config_.negatives, first, last, {scores_.row(0), own_.count, pairs_per_link}};
  const View loss{sums_.data(), 1, 1};
  backend_.for_items(grads.size(), products);
  backend_.zero(grads);
  backend_.zero(loss);
  add_loss({scores_.row(0), 1, grads.size()}, {grads.data, 1, grads.size()}, loss.data);
  comm_.sum(loss);
  const float gamma = config_.loss == PairLoss::ratio ? config_.robustness : 0;
  backend_.for_items(1, GammaLogarithm{gamma, loss.data, sums_.data() + 1});
  backend_.for_cells(loss, Axpby{1, loss, 1, {total, 1, 1}});
  backend_.for_cells(grads, ScaleBy{sums_.data() + 1, grads});
  backend_.for_cells({nullptr, own_.count, last - first + 1},
                     ShiftedProductsBackward{products, grads, encoder_.grads()});
}

void NetworkLearner::add_gradient(Index step, float* losses) {
  Id* levels = levels_of_batch_.data();
  backend_.for_items(
      own_.count,
      DrawLinkBatch{rng_at(step), own_.first, config_.negatives, graph_->bipartite(), links_.size(),
                    links_.data(), link_weights_.data(), link_levels_.data(), nodes_.data(),
                    weights_.data(), levels, levels + own_.count});
  const View outputs = encoder_.forward(nodes_.data(), nodes_.size());
  backend_.zero(encoder_.grads());
  const float* alpha = parameters_.value("alpha").data;
  const View d_alpha = parameters_.gradient("alpha");
  add_head(outputs, 0, link_columns_ - 1, 1 + config_.negatives, losses,
           [&](ConstView scores, View grads, float* loss) {
             if (config_.loss == PairLoss::count) {
               backend_.for_cells(scores,
                                  CountLoss{{config_.robustness},
                                            {scores, masses_.data(), grads, alpha},
                                            weights_.data()},
                                  {.loss = loss, .d_bias = d_alpha.data});
             } else {
               backend_.for_cells(scores,
                                  LinkedLoss{{config_.robustness},
                                             {scores, masses_.data(), grads, zero_.data()},
                                             weights_.data()},
                                  {loss});
             }
           });
  if (weighs_) {
    const View d_centre = parameters_.gradient("weight_centre");
    ratio_.set_centre(parameters_.value("weight_centre").data);
    add_head(outputs, link_columns_, config_.dim - 1, 1, losses + 1,
             [&](ConstView scores, View grads, float* loss) {
               ratio_.add({scores, link_masses_.data(), grads, alpha}, levels,
                          config_.permuted ? levels + own_.count : nullptr,
                          {loss, d_centre.data, d_alpha.data});
             });
    for (const View scalar : {d_alpha, d_centre})
      backend_.for_cells(scalar, ScaleBy{sums_.data() + 1, scalar});
  }
  encoder_.backward();
}

void NetworkLearner::restore(const Tensors& state) {
  embedded_ = {};
  SteppedLearner::restore(state);
}

Scores NetworkLearner::run_epoch(Index epoch) {
  embedded_ = {};
  for (Index step = (epoch - 1) * steps_; step < epoch * steps_; ++step) {
    const float rate = settings_.real("rate") * (step < slow_after_ ? 1 : 0.1F);
    take_step(rate, [&] { add_gradient(step, losses_.data()); });
  }
  std::vector<std::string> names = {"links", "weights"};
  names.resize(weighs_ ? 2 : 1);
  return take_means(losses_, names, steps_);
}

Matrix NetworkLearner::embed() {
  if (embedded_.rows() == 0)
    embedded_ = encode_pair_inputs(backend_, parameters_, inputs_, all_ids(graph_->size()));
  return Matrix(embedded_.view());
}

Tensors NetworkLearner::extras() {
  Tensors tensors;
  tensors.merge(PairHead::shifted_product(config_.dim, 0, link_columns_ - 1).tensors(),
                "link_head/");
  tensors.set("scaled_inputs", Array<std::uint8_t>{config_.scaled});
  if (config_.loss != PairLoss::ratio) return tensors;
  const PairHead head = weighs_
                            ? PairHead::shifted_product(config_.dim, link_columns_, config_.dim - 1)
                            : PairHead(config_.dim);
  tensors.merge(head.tensors(), "weight_head/");
  tensors.merge(
      levels_.tensors(*graph_, download(backend_, parameters_.value("weight_centre"))(0, 0)),
      "weight_levels/");
  return tensors;
}

}  // namespace graphkeel

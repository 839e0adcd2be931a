#include "embed/rrge/linear_learner.hpp"

#include <algorithm>
#include <numeric>

#include "embed/common/pair_head.hpp"

namespace graphkeel {
namespace {

constexpr Index kIterationsInAnEpoch = 25;

/// A count's gradient at the start is nearly all that of alpha, which starts far from its place.
double tolerance_of(const RrgeConfig& config) {
  return config.loss == PairLoss::count ? 1e-7 : 1e-4;
}

}  // namespace

std::vector<Block> linear_blocks(const GraphData& graph, const RrgeConfig& config) {
  // A standard deviation of 0.1 in five dimensions, and inner products as large in any number.
  const float spread = 0.1F * std::sqrt(15 / static_cast<float>(config.dim));
  return {{.name = "layer0",
           .rows = pair_input_count(graph),
           .cols = config.dim,
           .spread = spread,
           .row_axis = pair_input_axis(graph)},
          {"alpha", 1, 1},
          {"weight_centre", 1, 1, 0.5F}};
}

LinearLearner::LinearLearner(GraphPtr graph, const Settings& settings, const Resources& resources,
                             Id max_exact_nodes)
    : ProbedLearner(graph, settings, resources, linear_blocks(*graph, RrgeConfig(settings))),
      config_(settings),
      levels_(*graph_, config_.bins),
      max_exact_nodes_(max_exact_nodes),
      nodes_(backend_, all_ids(graph_->size())),
      sums_(backend_, 2) {
  set_up();
}

void LinearLearner::set_up() {
  const double pairs = possible_pairs(*graph_);
  // The loss is a mean over all pairs, so its pull falls with the density of the links.
  const double density =
      config_.loss == PairLoss::logistic ? 1 : static_cast<double>(graph_->link_count()) / pairs;
  const double usual =
      (config_.loss == PairLoss::count ? 5e-5 : 1e-4) * std::min(1.0, 50 * density);
  ridge_ = number_unless_auto(settings_, "ridge", 1e3).value_or(usual);
  inputs_.emplace(backend_, pair_inputs(*graph_, coding_, config_.scaled));
  encoder_.emplace(backend_, parameters_, *inputs_, graph_->size());
  pairs_.emplace(backend_, *graph_, config_, levels_, seed_, max_exact_nodes_);
  ratio_.emplace(backend_, levels_, levels_.shares(*graph_, pairs), config_.robustness);
  solver_.emplace(parameters_.values().download(), tolerance_of(config_));
}

Schedule LinearLearner::schedule() const { return {.epochs = 30, .validate_every = 10}; }

void LinearLearner::use(GraphPtr graph) {
  if (std::exchange(graph_, graph) != graph) set_up();
}

void LinearLearner::start_from(const GraphData& old_graph, const Tensors& old_model) {
  ProbedLearner::start_from(old_graph, old_model);
  solver_.emplace(parameters_.values().download(), tolerance_of(config_));
}

void LinearLearner::restore(const Tensors& state) {
  solver_->restore(state);
  parameters_.values().upload(solver_->point());
}

double LinearLearner::loss_at(std::span<const float> point, std::span<float> gradient) {
  parameters_.values().upload(point);
  backend_.step([&] {
    backend_.zero(parameters_.gradients().column());
    backend_.zero(sums_.column());
    const SumTargets sums{sums_.data(), parameters_.gradient("weight_centre").data,
                          parameters_.gradient("alpha").data};
    ratio_->set_centre(parameters_.value("weight_centre").data);
    const View outputs = encoder_->forward(nodes_.data(), nodes_.size());
    pairs_->visit(
        outputs, parameters_.value("alpha").data, encoder_->grads(),
        [&](const PairTable::Part& part) {
          if (config_.loss == PairLoss::ratio) {
            ratio_->add(part.cells, part.levels, part.permuted, sums);
          } else if (config_.loss == PairLoss::count) {
            backend_.for_cells(part.cells.scores,
                               CountLoss{{config_.robustness}, part.cells, part.weights}, sums);
          } else {
            backend_.for_cells(part.cells.scores, LinkedLoss{{0}, part.cells, part.weights}, sums);
          }
        });
    encoder_->backward();
    const float gamma = config_.loss == PairLoss::ratio ? config_.robustness : 0;
    backend_.for_items(1, GammaLogarithm{gamma, sums_.data(), sums_.data() + 1});
  });
  const Array<float> sums = sums_.download();
  backend_.copy(gradient.data(), parameters_.gradients().data(),
                std::ssize(gradient) * Index{sizeof(float)});
  for (float& grad : gradient) grad *= sums[1];
  double loss = sums[0];
  for (Index i = 0, size = parameters_.value("layer0").size(); i < size; ++i) {  // B comes first
    loss += double{ridge_} * point[i] * point[i];
    gradient[i] += 2 * ridge_ * point[i];
  }
  return loss;
}

Scores LinearLearner::run_epoch(Index /*epoch*/) {
  solver_->iterate([&](auto point, auto gradient) { return loss_at(point, gradient); },
                   kIterationsInAnEpoch);
  parameters_.values().upload(solver_->point());
  return {{"links", solver_->loss()}};
}

Matrix LinearLearner::embed() {
  return download(backend_, encoder_->forward(nodes_.data(), nodes_.size()));
}

Tensors LinearLearner::extras() {
  PairHead head(config_.dim);
  std::ranges::fill(head.weights, 1);
  Tensors tensors;
  if (config_.loss == PairLoss::ratio) {
    // A link's score is r(w) - r(0), averaged over the links' weights. The bare inner product
    // would be upside down whenever h(0) is the larger.
    const float centre = download(backend_, parameters_.value("weight_centre"))(0, 0);
    const Tensors levels = levels_.tensors(*graph_, centre);
    tensors.merge(levels, "weight_levels/");
    tensors.merge(head.tensors(), "weight_head/");
    const auto shares = levels.span<float>("shares");
    std::ranges::fill(head.weights, std::inner_product(shares.begin(), shares.end(),
                                                       levels.span<float>("factors").begin(),
                                                       -LevelFactors::at(-centre)));
  }
  tensors.merge(head.tensors(), "link_head/");
  tensors.set("scaled_inputs", Array<std::uint8_t>{config_.scaled});
  return tensors;
}

}  // namespace graphkeel

#include "embed/ranking/ranking_training.hpp"

#include <algorithm>
#include <cmath>

#include "core/random.hpp"
#include "device/functors/batch_items.hpp"
#include "device/functors/matrix_cells.hpp"
#include "device/functors/ranking/softmax_items.hpp"
#include "learn/nn/device_csr.hpp"
#include "learn/nn/optimiser.hpp"
#include "learn/nn/propagation.hpp"

namespace graphkeel {
namespace {

Array<Id> shuffled_sources(const Csr& links, std::uint64_t seed) {
  Array<Id> sources = links.filled_rows();
  Random(seed, "ranking sources").shuffle(sources);
  return sources;
}

/// The sources' rows are in random order, so any stretch of them is a batch.
class RankingTrainer {
 public:
  RankingTrainer(const RoleGraph& roles, std::uint64_t seed, Backend& backend,
                 const RankingTrainingConfig& config)
      : roles_(roles),
        config_(config),
        backend_(backend),
        rounded_(backend.rounded_kernels(config.dim)),
        seed_(seed),
        negative_count_(std::min(config.negatives, roles.size() - roles.source_count)),
        parameters_(
            backend,
            {{.name = kFreeVectors, .rows = roles.size(), .cols = config.dim, .spread = 0.05F},
             {.name = kRankingHops,
              .rows = std::ssize(config.hops),
              .cols = config.dim,
              .paced = true}},
            seed),
        adam_(backend, parameters_),
        adjacency_(backend, roles.adjacency),
        unit_(backend, roles.size(), config.dim),
        work_(backend, roles.size() * config.dim *
                           (rounded_ != nullptr ? std::max<Index>(std::ssize(config.hops), 3) : 4) /
                           2),
        lengths_(backend, roles.size()),
        zeros_(backend, std::max(roles.size(), config.dim)),
        links_(backend, link_count()),
        weights_(backend, link_count()),
        cosines_(backend, link_count()),
        log_sums_(backend, config.block),
        pushes_(backend, config.block),
        negative_rows_(backend, blocks_of_a_batch() * negative_count_),
        negative_places_(backend, negative_rows_.size()),
        ones_(backend, Array<float>(negative_count_, 1)),
        negatives_(backend, negative_count_, config.dim),
        d_negatives_(backend, negative_count_, config.dim),
        shares_(backend, config.block, negative_count_),
        pushed_(backend, config.block, config.dim) {
    Matrix mix(std::ssize(config.hops), config.dim);
    for (Index k = 0; k < mix.rows(); ++k) std::fill_n(mix.row(k), mix.cols(), config.hops[k]);
    upload(backend, mix, parameters_.value(kRankingHops));
    list_links();
    double sum = 0;
    for (Index row = roles.source_count; row < roles.size(); ++row)
      draw_sums_.push_back(sum += std::sqrt(static_cast<double>(roles.adjacency.count(row))));
  }

  void step(Index number) {
    const Index batch = number % config_.batches;
    const Index first = roles_.source_count * batch / config_.batches;
    const Index last = roles_.source_count * (batch + 1) / config_.batches;
    const Index first_link = roles_.adjacency.offsets[first];
    const PairList links{links_.data() + first_link, roles_.adjacency.offsets[last] - first_link};
    const float done = (static_cast<float>(number) + 0.5F) / static_cast<float>(config_.steps);
    const float rate =
        config_.rate * std::min(done / config_.warm_up, (1 - done) / (1 - config_.warm_up));
    draw_negatives(number);
    backend_.step([&] {
      const GatheredRows unit = encode();
      backend_.pair_dots(links, unit, unit, cosines_.data() + first_link);
      for (Index block = 0; first + block * config_.block < last; ++block) {
        const Index start = first + block * config_.block;
        push_from_negatives(start, std::min(config_.block, last - start), block);
      }
      backend_.add_pair_rows(links, End::both, cosines_.data() + first_link, unit, d_unit());
      backward();
      adam_.step(rate, {.rounds = config_.hop_pace});
    });
  }

  Tensors tensors() const { return parameters_.tensors(parameters_.values()); }

 private:
  Index link_count() const { return roles_.adjacency.size() / 2; }
  Index blocks_of_a_batch() const {
    return chunk_count(chunk_count(roles_.source_count, config_.batches), config_.block);
  }

  /// A link counts 1 / the root of its source's degree, so that long lists do not decide alone.
  void list_links() {
    Array<Pair> links;
    Array<float> weights;
    for (Id source = 0; source < roles_.source_count; ++source) {
      for (Id target : roles_.adjacency.row(source)) links.push_back({source, target});
      weights.resize(links.size(),
                     1 / std::sqrt(static_cast<float>(roles_.adjacency.count(source))));
    }
    links_.upload(links);
    weights_.upload(weights);
  }

  /// For each block, one from each of so many equal stretches of the targets' chances.
  void draw_negatives(Index step) {
    Random random(seed_, "ranking negatives", step);
    Array<Id> rows(negative_rows_.size());
    Array<Pair> places(rows.size());
    for (Index k = 0; k < std::ssize(rows); ++k) {
      const auto place = static_cast<Id>(k % negative_count_);
      const double due =
          (place + random.uniform()) / static_cast<double>(negative_count_) * draw_sums_.back();
      const auto drawn = std::lower_bound(draw_sums_.begin(), draw_sums_.end() - 1, due);
      rows[k] = static_cast<Id>(roles_.source_count + (drawn - draw_sums_.begin()));
      places[k] = {rows[k], place};
    }
    negative_rows_.upload(rows);
    negative_places_.upload(places);
  }

  /// With rounding, the gradient by the vectors becomes that by the free ones in place.
  View d_unit() const {
    return rounded_ != nullptr ? parameters_.gradient(kFreeVectors) : spare(1);
  }
  View spare(Index k) const { return {work_.data() + k * unit_.size(), unit_.rows, unit_.cols}; }

  RoundedPropagation rounded_propagation() const {
    const RoundedView free{reinterpret_cast<std::uint32_t*>(work_.data()), unit_.rows,
                           unit_.cols / 2};
    return {adjacency_.view(), parameters_.value(kRankingHops), free, free.data + free.size()};
  }

  GatheredRows encode() {
    const View free = parameters_.value(kFreeVectors);
    const RoundedPropagation rounded = rounded_propagation();
    if (rounded_ != nullptr) {
      rounded_->round_rows(free, rounded.h);
      rounded_->propagate(rounded, unit_);
    } else {
      propagate(backend_, rounded.a, rounded.mix, free, unit_, spare(0));
      backend_.zero(d_unit());
    }
    backend_.unit_rows({unit_, nullptr, nullptr, lengths_.data()});
    return with_rounded_copy(backend_, unit_, rounded.room);
  }

  /// The loss of `count` sources from `first` on, and its gradient by them and their negatives.
  void push_from_negatives(Index first, Index count, Index block) {
    constexpr float kSharpness = RankingEmbedding::kSharpness;
    const auto targets = static_cast<float>(roles_.size() - roles_.source_count);
    const Index drawn = block * negative_count_;
    const ConstView sources = unit_.slice(first, count);
    const View shares = shares_.slice(0, count);
    const View d_sources = d_unit().slice(first, count);
    const View pushed = pushed_.slice(0, count);
    backend_.for_cells(negatives_, GatherRows{unit_, negative_rows_.data() + drawn, negatives_});
    backend_.gemm({.a = sources, .b = transpose(negatives_), .out = shares, .alpha = kSharpness});
    backend_.softmax_rows(shares, log_sums_.data());
    backend_.for_items(count,
                       SampledSoftmaxLoss{{config_.gamma},
                                          kSharpness,
                                          std::log(targets / static_cast<float>(negative_count_)),
                                          adjacency_.view().begin + first,
                                          weights_.data(),
                                          log_sums_.data(),
                                          cosines_.data(),
                                          pushes_.data()});
    // The pushes scale rows of the vectors' width, which are shorter than those of the shares.
    backend_.gemm({shares, negatives_, d_sources});
    backend_.for_items(count, ScaleRows{pushes_.data(), d_sources});
    backend_.for_cells(pushed, Axpby{1, sources, 0, pushed});
    backend_.for_items(count, ScaleRows{pushes_.data(), pushed});
    backend_.gemm({transpose(shares), pushed, d_negatives_});
    backend_.add_pair_rows({negative_places_.data() + drawn, negative_count_}, End::first,
                           ones_.data(), d_negatives_, d_unit());
  }

  void backward() {
    float* none = zeros_.data();  // the vectors have no popularity, so its gradient stays 0
    backend_.unit_rows_backward({unit_, none, lengths_.data(), none, d_unit(), none});
    const View d_mix = parameters_.gradient(kRankingHops);
    const View d_free = parameters_.gradient(kFreeVectors);
    if (rounded_ != nullptr) {
      rounded_->propagate_backward(rounded_propagation(), d_unit(), d_mix, d_free);
    } else {
      propagate_backward(backend_, adjacency_.view(), parameters_.value(kRankingHops),
                         parameters_.value(kFreeVectors), d_unit(), spare(0), d_mix, d_free);
    }
  }

  const RoleGraph& roles_;
  const RankingTrainingConfig& config_;
  Backend& backend_;
  RoundedKernels* rounded_;  // or null
  std::uint64_t seed_;
  Index negative_count_;
  Array<double> draw_sums_;  // the targets' chances, added up
  Parameters parameters_;
  Optimiser adam_;
  DeviceCsr adjacency_;
  DeviceMatrix unit_;
  Buffer<float> work_;  // two matrices like `unit_`, or with rounding a RoundedPropagation
  Buffer<float> lengths_;
  Buffer<float> zeros_;
  // A link each, by source.
  Buffer<Pair> links_;
  Buffer<float> weights_;
  Buffer<float> cosines_;
  // Of one block, but for the negatives' rows and places, which are those of a batch.
  Buffer<float> log_sums_;
  Buffer<float> pushes_;
  Buffer<Id> negative_rows_;
  Buffer<Pair> negative_places_;
  Buffer<float> ones_;
  DeviceMatrix negatives_;
  DeviceMatrix d_negatives_;
  DeviceMatrix shares_;
  DeviceMatrix pushed_;
};

}  // namespace

RankingTrainingConfig RankingTrainingConfig::at(Effort effort, Index dim, Index links, Index rows) {
  // A step's time follows this work. Past the budget, the vectors narrow and the steps get fewer.
  constexpr double kBudget = 2'500'000;
  constexpr Index kManyRows = 50'000;
  RankingTrainingConfig config;
  const double excess = std::max(static_cast<double>(links + 16 * rows) / kBudget, 1.0);
  // Many nodes need wider vectors to tell them apart.
  const bool is_wide = effort != Effort::quick && rows >= kManyRows && excess == 1;
  config.dim = std::min<Index>(dim, excess > 4 ? 64 : 128) * (is_wide ? 2 : 1);
  config.steps = std::llround(by_effort(effort, 48, 100, 300) / std::min(excess, 2.5));
  if (effort == Effort::quick) {
    config.negatives = 512;
    config.rate = 0.03F;
  }
  return config;
}

Tensors train_ranking_embedding(const Csr& links, std::uint64_t seed, Backend& backend,
                                const Context& context, const RankingTrainingConfig& config) {
  const RoleGraph roles(links, shuffled_sources(links, seed));
  RankingTrainer trainer(roles, seed, backend, config);
  for (Index step = 0; step < config.steps; ++step) {
    context.stop_if_cancelled();
    trainer.step(step);
  }
  Tensors saved = trainer.tensors();
  const auto middle = roles.nodes.begin() + roles.source_count;
  saved.set(kFreeSources, Array(roles.nodes.begin(), middle));
  saved.set(kFreeTargets, Array(middle, roles.nodes.end()));
  return saved;
}

Index bytes_to_train_ranking(Index links, Index rows, const RankingTrainingConfig& config) {
  constexpr Index kMatrices = 8;  // with Adam's state and the copy for the model
  return 4 * kMatrices * rows * config.dim + 64 * links;
}

}  // namespace graphkeel

#include "links/stack/network_training.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "device/backend.hpp"

namespace graphkeel {
namespace {

constexpr Index kUnits = RankingNetwork::kUnits;

Index rows_in(const RankingExample& example) { return std::ssize(example.log_weights); }

/// The raw rows of some of the examples, evenly spaced.
Matrix some_rows(std::span<const RankingExample> examples, Index width) {
  constexpr Index kExamples = 400;
  Array<HalfLanes> halves;
  for (Index k = 0; k < std::ssize(examples); k += chunk_count(std::ssize(examples), kExamples))
    halves.insert(halves.end(), examples[k].features.begin(), examples[k].features.end());
  Matrix rows(std::ssize(halves) * kLaneCount / width, width);
  for (Index k = 0; k < std::ssize(halves); ++k)
    store_lanes(widened(halves[k]), rows.row(0) + k * kLaneCount);
  return rows;
}

/// Replaces an example's scores by the derivatives of its loss. That is the mean, over its
/// positives, of a softmax over that one and the negatives. So a score is the log odds of a link.
/// If the positives also competed with each other, it would be the logarithm of its probability,
/// which on a dense graph cannot tell the likely links from the certain ones.
void to_derivatives(std::span<float> scores, Index positives) {
  const float top = std::ranges::max(scores);
  for (float& score : scores) score = std::exp(std::max(score - top, -30.0F));
  const std::span<float> negatives = scores.subspan(positives);
  const float others = std::accumulate(negatives.begin(), negatives.end(), 0.0F);
  float push = 0;
  for (float& score : scores.first(positives)) {
    const float each = 1 / (score + others) / static_cast<float>(positives);
    score = -each * others;
    push += each;
  }
  for (float& score : negatives) score *= push;
}

/// The network on standardised inputs.
class Trainer {
 public:
  Trainer(RankingNetwork& network, Matrix rows, std::uint64_t seed, const Context& context)
      : network_(network),
        context_(context),
        backend_(make_cpu_backend(context)),
        width_(network.width()),
        means_(width_),
        scales_(width_),
        values_(width_ + 2, kUnits),
        gradient_(width_ + 2, kUnits),
        moments_{Matrix(width_ + 2, kUnits), Matrix(width_ + 2, kUnits)} {
    set_gains(network, rows);
    measure(rows);
    Random random(seed, "ranking network");
    const float spread = 2 / std::sqrt(static_cast<float>(width_));
    for (Index k = 0; k <= width_; ++k) {
      for (Index unit = 1; unit < kUnits; ++unit)
        values_(k, unit) = spread * (to_unit(random.word()) - 0.5F);
      if (k < width_ && scales_[k] > 0) values_(k, 0) = network.weights(k, 0) / scales_[k];
    }
  }

  void step(std::span<const RankingExample* const> batch, float rate, float decay) {
    Array<Index> starts = {0};
    for (const RankingExample* example : batch) starts.push_back(starts.back() + rows_in(*example));
    if (inputs_.rows() < starts.back()) {
      inputs_ = Matrix(2 * starts.back(), width_);
      units_ = Matrix(2 * starts.back(), kUnits);
    }
    const View inputs = inputs_.view().slice(0, starts.back());
    const View units = units_.view().slice(0, starts.back());
    context_.for_each(std::ssize(batch), 2,
                      [&](Index b) { standardise(*batch[b], inputs.row(starts[b])); });
    backend_->gemm({.a = inputs,
                    .b = values_.view().slice(0, width_),
                    .out = units,
                    .bias = values_.row(bias_row())});
    Matrix d_small(std::ssize(batch), 2 * kUnits);  // by the bias, then by the output
    Array<float> positive_scores(batch.size());
    context_.for_each(std::ssize(batch), 2, [&](Index b) {
      positive_scores[b] =
          backward(*batch[b], units.slice(starts[b], rows_in(*batch[b])), d_small.row(b));
    });
    backend_->gemm({transpose(inputs), units, gradient_.view().slice(0, width_)});
    backend_->add_column_sums(d_small, gradient_.row(bias_row()));
    // The softmax has no use for the linear unit's bias, and its output is fixed.
    gradient_(bias_row(), 0) = gradient_(output_row(), 0) = 0;
    for (float score : positive_scores) positive_score_ += (score - positive_score_) / 256;

    const auto steps = static_cast<float>(++steps_);
    const float correction =
        std::sqrt(1 - std::pow(AdamStep::kBeta2, steps)) / (1 - std::pow(AdamStep::kBeta1, steps));
    backend_->adam({values_.view().size(), values_.row(0), gradient_.row(0), moments_[0].row(0),
                    moments_[1].row(0), nullptr, rate * correction, 1e-6F, 1 - rate * decay, 0});
  }

  /// Folds the standardisation into the network's weights. An input that never varied keeps its
  /// prior.
  void finish() {
    std::copy_n(values_.row(bias_row()), kUnits, network_.bias.begin());
    std::copy_n(values_.row(output_row()), kUnits, network_.output.begin());
    for (Index k = 0; k < width_; ++k) {
      for (Index unit = 0; unit < kUnits; ++unit) {
        if (scales_[k] > 0) network_.weights(k, unit) = values_(k, unit) * scales_[k];
        network_.bias[unit] -= means_[k] * network_.weights(k, unit);
      }
    }
    network_.bias[0] -= positive_score_;
  }

 private:
  Index bias_row() const { return width_; }
  Index output_row() const { return width_ + 1; }

  /// Rare features are not blown up: a spread below 0.1 counts as that.
  void measure(ConstView rows) {
    const auto count = static_cast<double>(rows.rows);
    for (Index k = 0; k < width_; ++k) {
      double sum = 0;
      double squares = 0;
      for (Index i = 0; i < rows.rows; ++i) {
        const double value = signed_log(Lanes{rows(i, k) * network_.gains[k]})[0];
        sum += value;
        squares += value * value;
      }
      const double variance = squares / count - sum * sum / (count * count);
      means_[k] = static_cast<float>(sum / count);
      scales_[k] = variance > 1e-9 ? static_cast<float>(1 / std::max(std::sqrt(variance), 0.1)) : 0;
    }
  }

  void standardise(const RankingExample& example, float* to) const {
    const HalfLanes* from = example.features.data();
    for (Index row = 0; row < rows_in(example); ++row) {
      for (Index k = 0; k < width_; k += kLaneCount, to += kLaneCount) {
        const Lanes log = signed_log(widened(*from++) * load_lanes(&network_.gains[k]));
        store_lanes((log - load_lanes(&means_[k])) * load_lanes(&scales_[k]), to);
      }
    }
  }

  /// Turns `units` into the gradient by them. Returns the mean score of the positives.
  float backward(const RankingExample& example, View units, float* d_small) const {
    const float* output = values_.row(output_row());
    const float each = 1 / static_cast<float>(example.positives);
    Array<float> shares(units.rows);
    float positive_score = 0;
    for (Index i = 0; i < units.rows; ++i) {
      shares[i] = RankingNetwork::score_of(units.row(i), output) + example.log_weights[i];
      if (i < example.positives) positive_score += each * shares[i];
    }
    to_derivatives(shares, example.positives);
    for (Index i = 0; i < units.rows; ++i) {
      const float d_score = shares[i];
      for (Index k = 0; k < kUnits; k += kLaneCount) {
        const Lanes active = max_lanes(load_lanes(units.row(i) + k), Lanes{});
        const Lanes d_units = active > 0 ? load_lanes(output + k) * d_score : Lanes{};
        store_lanes(d_units, units.row(i) + k);
        store_lanes(load_lanes(d_small + k) + d_units, d_small + k);
        store_lanes(load_lanes(d_small + kUnits + k) + active * d_score, d_small + kUnits + k);
      }
      units(i, 0) = d_score;
    }
    return positive_score;
  }

  RankingNetwork& network_;
  const Context& context_;
  std::unique_ptr<Backend> backend_;
  Index width_;
  Array<float> means_;
  Array<float> scales_;
  Matrix values_;  // the weights, the bias and the output, a row of units each
  Matrix gradient_;
  Matrix moments_[2];
  Matrix inputs_;
  Matrix units_;
  Index steps_ = 0;
  float positive_score_ = 0;  // a running mean
};

}  // namespace

void set_gains(RankingNetwork& network, ConstView rows) {
  constexpr float kRoundingNoise = 1e-9F;
  for (Index k = 0; k < std::ssize(network.features); ++k) {
    if (network.table[network.features[k]].is_count) continue;
    Array<float> sizes;
    for (Index i = 0; i < rows.rows; ++i) {
      if (std::abs(rows(i, k)) > kRoundingNoise) sizes.push_back(std::abs(rows(i, k)));
    }
    if (sizes.empty()) continue;
    const auto median = sizes.begin() + std::ssize(sizes) / 2;
    std::ranges::nth_element(sizes, median);
    network.gains[k] = 2 / *median;
  }
}

RankingExample::RankingExample(const Rows& rows, ConstView values)
    : positives(rows.positives), features(values.size() / kLaneCount) {
  for (double weight : rows.weights) log_weights.push_back(static_cast<float>(std::log(weight)));
  for (Index k = 0; k < std::ssize(features); ++k)
    features[k] = narrowed(load_lanes(values.data + k * kLaneCount));
}

void train_network(RankingNetwork& network, std::span<const RankingExample> examples,
                   std::uint64_t seed, const Context& context,
                   const NetworkTrainingConfig& config) {
  const Index count = std::ssize(examples);
  if (count < config.min_examples || network.features.empty()) return;
  Trainer trainer(network, some_rows(examples, network.width()), seed, context);
  std::vector<const RankingExample*> order;
  for (const RankingExample& example : examples) order.push_back(&example);
  Random random(seed, "ranking examples");
  for (Index epoch = 0; epoch < config.epochs; ++epoch) {
    random.shuffle(order);
    for (Index first = 0; first < count; first += config.batch) {
      const float done =
          static_cast<float>(epoch * count + first) / static_cast<float>(config.epochs * count);
      trainer.step(std::span(order).subspan(first, std::min(config.batch, count - first)),
                   config.rate * (1 - done), config.decay);
    }
  }
  trainer.finish();
}

Id best_single_feature(const RankingNetwork& network, std::span<const RankingExample> examples) {
  constexpr Index kExamples = 1000;
  constexpr Index kPositives = 4;  // of each
  const Index groups = network.width() / kLaneCount;
  if (examples.empty() || network.features.empty()) return kNone;
  Array<double> costs(network.width());
  for (Index e = 0; e < std::ssize(examples); e += chunk_count(std::ssize(examples), kExamples)) {
    const RankingExample& example = examples[e];
    for (Index p = 0; p < std::min(example.positives, kPositives); ++p) {
      Array<Lanes> ahead(groups);  // the negatives that beat it; a tie counts half
      for (Index row = example.positives; row < rows_in(example); ++row) {
        const float half = std::exp(example.log_weights[row]) / 2;
        for (Index g = 0; g < groups; ++g) {
          const Lanes own = widened(example.features[p * groups + g]);
          const Lanes other = widened(example.features[row * groups + g]);
          ahead[g] +=
              (other > own ? Lanes{} + half : Lanes{}) + (other >= own ? Lanes{} + half : Lanes{});
        }
      }
      for (Index k = 0; k < network.width(); ++k)
        costs[k] += std::log1p(ahead[k / kLaneCount][k % kLaneCount]);
    }
  }
  costs.resize(network.features.size());
  return static_cast<Id>(std::ranges::min_element(costs) - costs.begin());
}

}  // namespace graphkeel

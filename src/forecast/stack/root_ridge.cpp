#include "forecast/stack/root_ridge.hpp"

#include <algorithm>

#include "device/backend.hpp"
#include "forecast/stack/forecast_loss.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

constexpr Index kRidgeBlock = 2048;

/// Calls visit(first, block) with blocks of the rows, scaled, then 1, then any targets.
template <class Visit>
void for_scaled_blocks(const RootScaling& scaling, ConstView features, ConstView targets,
                       std::span<const Id> rows, const Context& context, const Visit& visit) {
  const Index width = scaling.width();
  Matrix room(std::min(kRidgeBlock, std::ssize(rows)), width + 1 + targets.cols);
  for (Index first = 0; first < std::ssize(rows); first += kRidgeBlock) {
    const View block = room.view().slice(0, std::min(kRidgeBlock, std::ssize(rows) - first));
    context.for_each(block.rows, 256, [&](Index i) {
      scaling.apply(features.row(rows[first + i]), block.row(i));
      block(i, width) = 1;
      std::copy_n(targets.row(rows[first + i]), targets.cols, block.row(i) + width + 1);
    });
    visit(first, block);
  }
}

}  // namespace

// A feature that is nearly always the same would count too much where it is not. So its scale falls
// with its kurtosis, beyond that of an exponential distribution.
RootScaling::RootScaling(ConstView features, const Context& context)
    : centre_(features.cols), scale_(features.cols), bound_(features.cols) {
  constexpr Index kColumns = 64;
  constexpr double kUsualKurtosis = 9;
  context.for_chunks(features.cols, kColumns, [&](Index begin, Index end) {
    const auto for_roots = [&](const auto& visit) {
      for (Index i = 0; i < features.rows; ++i) {
        for (Index j = begin; j < end; ++j) {
          if (!std::isnan(features(i, j))) visit(j, signed_root(features(i, j)));
        }
      }
    };
    struct Sums {
      double count = 1e-30, roots = 0, squares = 0, fourths = 0;
    };
    std::array<Sums, kColumns> all = {};
    for_roots([&](Index j, float root) {
      ++all[j - begin].count;
      all[j - begin].roots += root;
      bound_[j] = std::max(bound_[j], std::abs(root));
    });
    for (Index j = begin; j < end; ++j)
      centre_[j] = static_cast<float>(all[j - begin].roots / all[j - begin].count);
    for_roots([&](Index j, float root) {
      const double square = std::pow(double{root - centre_[j]}, 2);
      all[j - begin].squares += square;
      all[j - begin].fourths += square * square;
    });
    for (Index j = begin; j < end; ++j) {
      const Sums& sums = all[j - begin];
      const double variance = sums.squares / sums.count;
      if (variance <= 1e-10 * centre_[j] * centre_[j] + 1e-30) continue;
      scale_[j] = static_cast<float>(
          1 / std::sqrt(std::max(variance, sums.fourths / sums.squares / kUsualKurtosis)));
    }
  });
}

RootScaling::RootScaling(const Tensors& saved, Index width)
    : centre_(saved.vector<float>("centre", width)),
      scale_(saved.vector<float>("scale", width)),
      bound_(saved.vector<float>("bound", width)) {}

Tensors RootScaling::tensors(Index width) const {
  Tensors saved;
  for (const auto& [name, all] :
       {std::pair("centre", &centre_), {"scale", &scale_}, {"bound", &bound_}})
    saved.set(name, Array(all->begin(), all->begin() + width));
  return saved;
}

void RootScaling::apply(const float* row, float* out) const {
  for (Index j = 0; j < width(); ++j) {
    const float root = std::copysign(std::min(std::sqrt(std::abs(row[j])), bound_[j]), row[j]);
    out[j] = std::isnan(row[j]) ? 0 : (root - centre_[j]) * scale_[j];
  }
}

RidgeMoments::RidgeMoments(Index features, Index outputs)
    : features_(features), sums_(features + 1 + outputs, features + 1 + outputs) {}

void RidgeMoments::add(const RootScaling& scaling, ConstView features, ConstView targets,
                       std::span<const Id> rows, const Context& context) {
  const auto backend = make_cpu_backend(context);
  for_scaled_blocks(scaling, features, targets, rows, context, [&](Index, ConstView block) {
    backend->gemm({transpose(block), block, sums_, Write::add});
  });
}

void RidgeMoments::add(const RidgeMoments& other) {
  const View own = sums_;
  std::transform(own.data, own.data + own.size(), other.sums_.row(0), own.data, std::plus());
}

Matrix RidgeMoments::solve(std::span<const Id> columns, float penalty) const {
  const Index width = std::ssize(columns);
  const Index outputs = sums_.cols() - features_ - 1;
  const float rows = sums_(features_, features_);
  const auto mean = [&](Index j) { return sums_(features_, j) / rows; };
  const auto covariance = [&](Index a, Index b) { return sums_(a, b) / rows - mean(a) * mean(b); };
  Matrix gram(width, width);
  Matrix cross(width, outputs);
  for (Index a = 0; a < width; ++a) {
    for (Index b = 0; b < width; ++b) gram(a, b) = covariance(columns[a], columns[b]);
    for (Index k = 0; k < outputs; ++k) cross(a, k) = covariance(columns[a], features_ + 1 + k);
    gram(a, a) += penalty;
  }
  const Matrix found = width > 0 ? solve_definite(gram, cross) : Matrix();
  Matrix weights(features_ + 1, outputs);
  for (Index k = 0; k < outputs; ++k) {
    weights(features_, k) = mean(features_ + 1 + k);
    for (Index a = 0; a < width; ++a) {
      weights(columns[a], k) = found(a, k);
      weights(features_, k) -= found(a, k) * mean(columns[a]);
    }
  }
  return weights;
}

Matrix ridge_predictions(const RootScaling& scaling, ConstView features, std::span<const Id> rows,
                         ConstView weights, const Context& context) {
  Matrix predictions(std::ssize(rows), weights.cols);
  const auto backend = make_cpu_backend(context);
  for_scaled_blocks(scaling, features, {}, rows, context, [&](Index first, ConstView block) {
    backend->gemm({block, weights, predictions.view().slice(first, block.rows)});
  });
  return predictions;
}

}  // namespace graphkeel

#include "learn/statistics/ridge.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "device/backend.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

/// The sum of a * b down each column.
Array<double> column_dots(ConstView a, ConstView b) {
  Array<double> sums(a.cols);
  for (Index i = 0; i < a.rows; ++i) {
    for (Index j = 0; j < a.cols; ++j) sums[j] += a(i, j) * b(i, j);
  }
  return sums;
}

/// Z'Z and Z'Y of some rows, for standardised inputs Z.
struct Moments {
  Matrix gram;
  Matrix cross;
};

/// The penalty with the least RSS / (rows - degrees of freedom)^2.
float penalty_by_gcv(const Moments& all, ConstView targets, Backend& backend) {
  const auto rows = static_cast<double>(targets.rows);
  const Spectrum spectrum = spectrum_of(all.gram);
  const Matrix turned = product_of(transpose(all.cross), spectrum.vectors.view(), backend);
  const Array<double> squares = column_dots(turned, turned);
  const Array<double> totals = column_dots(targets, targets);
  std::pair<double, double> best = {INFINITY, rows};
  for (const double share : {0.003, 0.01, 0.03, 0.1, 0.3, 1.0, 3.0, 10.0}) {
    const double penalty = share * rows;
    double residual = std::accumulate(totals.begin(), totals.end(), 0.0);
    double freedom = 1;
    for (std::size_t k = 0; k < squares.size(); ++k) {
      const double value = std::max(spectrum.values[k], 0.0F);
      residual -= squares[k] * (value + 2 * penalty) / std::pow(value + penalty, 2);
      freedom += value / (value + penalty);
    }
    // Near interpolation the criterion is 0 / 0.
    if (freedom < rows / 2)
      best = std::min(best, {residual / std::pow(rows - freedom, 2), penalty});
  }
  return static_cast<float>(std::isinf(best.first) ? 10 * rows : best.second);
}

void add_scaled(View to, ConstView from, float factor) {
  for (Index k = 0; k < to.size(); ++k) to.data[k] += factor * from.data[k];
}

/// 1 / the standard deviation of each column; 0 for a constant one.
Array<float> inverse_spreads(ConstView inputs, std::span<const float> centre) {
  Array<double> squares(inputs.cols);
  for (Index i = 0; i < inputs.rows; ++i) {
    for (Index j = 0; j < inputs.cols; ++j) squares[j] += std::pow(inputs(i, j) - centre[j], 2);
  }
  Array<float> scales(inputs.cols);
  for (Index j = 0; j < inputs.cols; ++j) {
    const double spread = std::sqrt(squares[j] / static_cast<double>(inputs.rows));
    if (spread > 1e-4) scales[j] = static_cast<float>(1 / spread);
  }
  return scales;
}

}  // namespace

LinearMap LinearMap::from(const Tensors& saved, Index inputs, Index outputs) {
  Matrix weights(saved.matrix("weights", inputs, outputs));
  Array<float> centre = saved.vector<float>("centre", weights.rows());
  return {std::move(weights), std::move(centre)};
}

Tensors LinearMap::tensors() const {
  Tensors saved;
  saved.set("weights", Matrix(weights.view()));
  saved.set("centre", centre);
  return saved;
}

Matrix LinearMap::of(ConstView inputs, const Context& context) const {
  Array<float> bias(weights.cols());
  for (Index j = 0; j < weights.rows(); ++j) {
    for (Index k = 0; k < weights.cols(); ++k) bias[k] -= centre[j] * weights(j, k);
  }
  Matrix outputs(inputs.rows, weights.cols());
  make_cpu_backend(context)->gemm(
      {inputs, weights.view(), outputs, Write::replace, 1, bias.data()});
  return outputs;
}

std::vector<LinearMap> ridge_by_fold(ConstView inputs, const FoldedTargets& targets,
                                     const Context& context) {
  const Index width = inputs.cols;
  const Index outputs = targets.values.cols;
  const Array<float> centre = column_means(inputs);
  const Array<float> scales = inverse_spreads(inputs, centre);
  const auto backend = make_cpu_backend(context);
  std::vector<Moments> left_out;
  Moments all{Matrix(width, width), Matrix(width, outputs)};
  for (Id fold = 0; fold <= targets.folds; ++fold) {
    Moments& own = left_out.emplace_back(Matrix(width, width), Matrix(width, outputs));
    const Index count = std::ranges::count(targets.fold, fold);
    if (count == 0) continue;
    Matrix z(count, width);
    Matrix y(count, outputs);
    for (Index i = 0, row = 0; i < inputs.rows; ++i) {
      if (targets.fold[i] != fold) continue;
      for (Index j = 0; j < width; ++j) z(row, j) = (inputs(i, j) - centre[j]) * scales[j];
      std::copy_n(targets.values.row(i), outputs, y.row(row++));
    }
    backend->gemm({transpose(z), z.view(), own.gram});
    backend->gemm({transpose(z), y.view(), own.cross});
    add_scaled(all.gram, own.gram, 1);
    add_scaled(all.cross, own.cross, 1);
  }

  const float penalty = penalty_by_gcv(all, targets.values, *backend);
  std::vector<LinearMap> maps(left_out.size());
  context.for_each(std::ssize(maps), 1, [&](Index fold) {
    Moments rest{Matrix(all.gram.view()), Matrix(all.cross.view())};
    add_scaled(rest.gram, left_out[fold].gram, -1);
    add_scaled(rest.cross, left_out[fold].cross, -1);
    for (Index j = 0; j < width; ++j) rest.gram(j, j) += penalty;
    maps[fold] = {solve_definite(rest.gram, rest.cross), centre};
    for (Index j = 0; j < width; ++j) {
      for (Index k = 0; k < outputs; ++k) maps[fold].weights(j, k) *= scales[j];
    }
  });
  return maps;
}

std::vector<LinearMap> ridge_by_fold(const Csr& inputs, const FoldedTargets& targets,
                                     const Context& context) {
  constexpr int kIterations = 16;
  const Index rows = inputs.rows();
  const Index outputs = targets.values.cols;
  // Solves (X X' + I) a = y, with a column for each fold and output, whose own rows stay 0.
  const Index width = (targets.folds + 1) * outputs;
  const auto clear_own_fold = [&](Matrix& matrix, Index i) {
    std::fill_n(matrix.row(i) + targets.fold[i] * outputs, outputs, 0.0F);
  };
  Matrix residual(rows, width);
  for (Index i = 0; i < rows; ++i) {
    for (Index j = 0; j < width; ++j) residual(i, j) = targets.values(i, j % outputs);
    clear_own_fold(residual, i);
  }
  Matrix direction(residual.view());
  Matrix dual(rows, width);
  Matrix image(rows, width);
  Matrix weights(inputs.cols, width);
  const Csr turned = inputs.transposed();
  const auto backend = make_cpu_backend(context);
  const auto ratios = [](const Array<double>& a, const Array<double>& b) {
    Array<float> each(a.size());
    for (std::size_t j = 0; j < a.size(); ++j)
      each[j] = b[j] > 1e-12 ? static_cast<float>(a[j] / b[j]) : 0;
    return each;
  };
  Array<double> squares = column_dots(residual, residual);
  for (int iteration = 0; iteration < kIterations; ++iteration) {
    backend->sparse_product({turned.view(), direction, weights});
    backend->sparse_product({inputs.view(), weights, image});
    add_scaled(image, direction, 1);
    for (Index i = 0; i < rows; ++i) clear_own_fold(image, i);
    const Array<float> step = ratios(squares, column_dots(direction, image));
    context.for_each(rows, 1024, [&](Index i) {
      for (Index j = 0; j < width; ++j) {
        dual(i, j) += step[j] * direction(i, j);
        residual(i, j) -= step[j] * image(i, j);
      }
    });
    const Array<double> before = std::exchange(squares, column_dots(residual, residual));
    const Array<float> keep = ratios(squares, before);
    context.for_each(rows, 1024, [&](Index i) {
      for (Index j = 0; j < width; ++j)
        direction(i, j) = residual(i, j) + keep[j] * direction(i, j);
    });
  }
  backend->sparse_product({turned.view(), dual, weights});

  std::vector<LinearMap> maps;
  for (Id fold = 0; fold <= targets.folds; ++fold)
    maps.emplace_back(columns_of(weights, fold * outputs, outputs), Array<float>(inputs.cols));
  return maps;
}

}  // namespace graphkeel

// The inputs are turned to their principal axes, where the Hessian at the start is diagonal.
// Scaled by it, common and rare targets all converge in the same few iterations of L-BFGS.
#include "learn/statistics/probe.hpp"

#include <algorithm>
#include <cmath>

#include "device/backend.hpp"
#include "device/functors/decoder_items.hpp"
#include "learn/nn/lbfgs.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

/// turned = [(x - mean) axes, 1]
struct PrincipalAxes {
  PrincipalAxes(ConstView x, Backend& backend) : mean(column_means(x)), turned(x.rows, x.cols + 1) {
    const Index d = x.cols;
    const float each = 1 / static_cast<float>(std::max<Index>(x.rows, 1));
    Matrix centred(x);
    for (Index i = 0; i < x.rows; ++i) {
      for (Index j = 0; j < d; ++j) centred(i, j) -= mean[j];
    }
    Matrix correlation(d, d);
    backend.gemm({transpose(centred), centred.view(), correlation, Write::replace, each});
    Array<float> shrink(d);
    for (Index j = 0; j < d; ++j) {
      const float spread = std::sqrt(correlation(j, j));
      shrink[j] = spread > 1e-5F * std::abs(mean[j]) + 1e-12F ? 1 / spread : 0;
    }
    for (Index i = 0; i < d; ++i) {
      for (Index j = 0; j < d; ++j) correlation(i, j) *= shrink[i] * shrink[j];
    }
    const Spectrum spectrum = spectrum_of(correlation);
    variances = spectrum.values;
    variances.push_back(1);
    axes = Matrix(d, d + 1);
    for (Index i = 0; i < d; ++i) {
      for (Index k = 0; k < d; ++k) axes(i, k) = shrink[i] * spectrum.vectors(i, k);
    }
    backend.gemm({centred.view(), axes.view(), turned});
    for (Index i = 0; i < x.rows; ++i) turned(i, d) = 1;
  }

  Array<float> mean;
  Array<float> variances;
  Matrix axes;
  Matrix turned;
};

/// Replaces the logits of the examples from `first` on by the loss's derivatives.
double softmax_grads(const Csr& truth, Index first, View logits, Backend& backend) {
  backend.softmax_rows(logits, nullptr);
  double loss = 0;
  for (Index i = 0; i < logits.rows; ++i) {
    float& chosen = logits(i, truth.row(first + i)[0]);
    loss -= std::log(chosen);
    chosen -= 1;
  }
  return loss;
}

double separate_grads(const ProbeTask& task, Index first, View logits, Backend& backend) {
  const Csr& truth = task.truth;
  const auto is_numeric = [&](Id j) { return !task.numeric.empty() && task.numeric[j] != 0; };
  const auto for_entries = [&](const auto& visit) {
    for (Index i = 0; i < logits.rows; ++i) {
      for (Index at = truth.offsets[first + i]; at < truth.offsets[first + i + 1]; ++at)
        visit(logits(i, truth.columns[at]), at);
    }
  };
  // One dense pass treats every cell as a 0. A 1 is a 0 with its sign turned, and a number is
  // taken out of the way.
  double loss = 0;
  Array<float> errors;
  for_entries([&](float& logit, Index at) {
    if (is_numeric(truth.columns[at])) errors.push_back(logit - truth.values[at]);
    logit = -logit;
  });
  for (Id j = 0; j < std::ssize(task.numeric); ++j) {
    for (Index i = 0; is_numeric(j) && i < logits.rows; ++i) logits(i, j) = -100;
  }
  float flags_loss = 0;
  backend.for_cells(logits, AbsentLoss{logits}, {&flags_loss});
  auto error = errors.begin();
  for_entries([&](float& grad, Index at) {
    grad = is_numeric(truth.columns[at]) ? *error++ : -grad;
    if (is_numeric(truth.columns[at])) loss += grad * grad / 2;
  });
  return loss + flags_loss;
}

}  // namespace

LinearHead fit_probe(ConstView examples, const ProbeTask& task, const Context& context) {
  const auto backend = make_cpu_backend(context);
  const PrincipalAxes inputs(examples, *backend);
  const Index d = examples.cols;
  const Index targets = task.truth.cols;
  const auto n = static_cast<float>(examples.rows);

  Array<float> counts(targets, 0.5F);
  for (Id target : task.truth.columns) counts[target] += 1;
  Matrix scales(targets, d + 1);
  Array<float> start(targets * (d + 1));
  for (Index a = 0; a < targets; ++a) {
    const bool numeric = !task.numeric.empty() && task.numeric[a] != 0;
    const float share = counts[a] / (n + 1);
    const float curvature = numeric ? counts[a] : counts[a] * (1 - share);
    for (Index k = 0; k <= d; ++k) {
      const float variance = std::max(inputs.variances[k], 0.0F);
      scales(a, k) = 1 / std::sqrt(curvature * variance + (k < d ? task.ridge : 0));
    }
    const float odds = task.exclusive ? share : share / (1 - share);
    if (!numeric) start[a * (d + 1) + d] = std::log(odds) / scales(a, d);
  }

  const Index block = std::max<Index>((1 << 19) / std::max<Index>(targets, 1), 192);
  Matrix weights(targets, d + 1);
  Matrix logits(std::min(block, examples.rows), targets);
  const auto set_weights = [&](std::span<const float> point) {
    std::transform(point.begin(), point.end(), scales.row(0), weights.row(0), std::multiplies());
  };
  Lbfgs solver(std::move(start), 1e-3);
  solver.iterate(
      [&](std::span<const float> point, std::span<float> gradient) {
        set_weights(point);
        const View grads{gradient.data(), targets, d + 1};
        double loss = 0;
        for (Index a = 0; a < targets; ++a) {
          for (Index k = 0; k <= d; ++k) {
            grads(a, k) = k < d ? task.ridge * weights(a, k) : 0;
            loss += grads(a, k) * weights(a, k) / 2;
          }
        }
        for (Index first = 0; first < examples.rows; first += block) {
          const ConstView x =
              inputs.turned.view().slice(first, std::min(block, examples.rows - first));
          const View part = logits.view().slice(0, x.rows);
          backend->gemm({x, transpose(weights), part});
          loss += task.exclusive ? softmax_grads(task.truth, first, part, *backend)
                                 : separate_grads(task, first, part, *backend);
          backend->gemm({transpose(part), x, grads, Write::add});
        }
        std::transform(gradient.begin(), gradient.end(), scales.row(0), gradient.begin(),
                       std::multiplies());
        return loss;
      },
      task.iterations);

  set_weights(solver.point());
  LinearHead head{product_of(weights.view(), transpose(inputs.axes), *backend), Matrix(1, targets)};
  for (Index a = 0; a < targets; ++a) {
    double bias = weights(a, d);
    for (Index j = 0; j < d; ++j) bias -= double{head.weights(a, j)} * inputs.mean[j];
    head.bias(0, a) = static_cast<float>(bias);
  }
  return head;
}

Matrix logits_of(ConstView examples, ConstView weights, ConstView bias, const Context& context) {
  Matrix logits(examples.rows, weights.rows);
  make_cpu_backend(context)->gemm(
      {.a = examples, .b = transpose(weights), .out = logits, .bias = bias.data});
  return logits;
}

}  // namespace graphkeel

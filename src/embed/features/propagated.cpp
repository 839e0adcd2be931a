#include "embed/features/propagated.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "device/mpi/shared_work.hpp"
#include "learn/nn/propagation.hpp"

namespace graphkeel {

Csr normalised_adjacency(const GraphData& graph, std::span<const float> link_weights, Id settled) {
  const Csr links = adjacency(graph, link_weights);
  Csr matrix;
  matrix.cols = graph.size();
  matrix.columns.reserve(links.size() + graph.size());
  matrix.values.reserve(links.size() + graph.size());
  Array<float> factors;
  for (Id i = 0; i < graph.size(); ++i) {
    bool looped = false;
    for (Index at = links.offsets[i]; at < links.offsets[i + 1]; ++at) {
      const Id j = links.columns[at];
      if (j > i && !std::exchange(looped, true)) matrix.add(i, 1);
      if (links.values[at] != 0 && (i >= settled || j < settled)) matrix.add(j, links.values[at]);
    }
    if (!looped) matrix.add(i, 1);
    matrix.end_row();
    const auto row = matrix.row_values(i);
    factors.push_back(1 / std::sqrt(std::accumulate(row.begin(), row.end(), 0.0F)));
  }
  for (Id i = 0; i < graph.size(); ++i) {
    for (Index at = matrix.offsets[i]; at < matrix.offsets[i + 1]; ++at) {
      matrix.values[at] *= factors[i] * factors[matrix.columns[at]];
    }
  }
  return matrix;
}

constexpr Index kSlab = 64;  // columns spread at a time, to keep the scratch small

Matrix hashed_inputs(const CodedAttributes& coded, Index max_columns, const Context& context) {
  const Csr& inputs = coded.sparse;
  const Index n = inputs.rows();
  const Index slabs =
      std::min(chunk_count(inputs.cols, kSlab), std::max<Index>(max_columns / kSlab, 1));
  Matrix spread(n, slabs * kSlab);
  if (slabs == 0) return spread;

  Array<float> signs(inputs.cols);
  Random random(0, "sketch signs");
  for (float& sign : signs) sign = random.below(2) == 0 ? 1 : -1;
  context.for_each(n, 256, [&](Index i) {
    for (Index at = inputs.offsets[i]; at < inputs.offsets[i + 1]; ++at) {
      spread(i, inputs.columns[at] % spread.cols()) +=
          signs[inputs.columns[at]] * inputs.values[at];
    }
    for (Index k = 0; k < coded.dense.cols(); ++k) {
      const Id j = coded.dense_attributes[k];
      spread(i, j % spread.cols()) += signs[j] * coded.dense(i, k);
    }
  });
  return spread;
}

Matrix spread_inputs(const CodedAttributes& coded, const Csr& propagation, Index max_columns,
                     const Context& context) {
  Matrix spread = hashed_inputs(coded, max_columns, context);
  if (spread.cols() == 0) return spread;
  const Index n = spread.rows();
  const auto backend = make_cpu_backend(context);
  const Array<float> ones((kSpreadHops + 1) * kSlab, 1);
  Matrix own(n, kSlab);
  Matrix summed(n, kSlab);
  Matrix spare(n, kSlab);
  for (Index first = 0; first < spread.cols(); first += kSlab) {
    context.for_each(n, 512,
                     [&](Index i) { std::copy_n(spread.row(i) + first, kSlab, own.row(i)); });
    propagate(*backend, propagation.view(), {ones.data(), kSpreadHops + 1, kSlab}, own, summed,
              spare);
    context.for_each(n, 512,
                     [&](Index i) { std::copy_n(summed.row(i), kSlab, spread.row(i) + first); });
  }
  backend->unit_rows({spread});
  return spread;
}

Matrix neighbour_means(const Csr& neighbours, ConstView rows, float self, const Context& context) {
  Matrix means(neighbours.rows(), rows.cols);
  share_rows(context, means, [&](Share share) {
    SparseView own = neighbours.view();
    own.rows = share.count;
    own.begin += share.first;
    own.end += share.first;
    make_cpu_backend(context)->sparse_product(
        {own, rows, means.view().slice(share.first, share.count)});
    context.for_each(share.count, 512, [&](Index k) {
      const Index i = share.first + k;
      const auto weights = neighbours.row_values(i);
      const float total = std::accumulate(weights.begin(), weights.end(), self);
      for (Index j = 0; j < rows.cols && total > 0; ++j) means(i, j) /= total;
    });
  });
  return means;
}

}  // namespace graphkeel

#include "embed/features/propagated.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "core/random.hpp"
#include "device/mpi/shared_work.hpp"
#include "learn/nn/propagation.hpp"

namespace graphkeel {

Csr normalised_adjacency(const GraphData& graph, std::span<const float> link_weights, Id settled,
                         const Context& context) {
  constexpr Index kGrain = 2048;
  const Index n = graph.size();
  const Csr links = adjacency(graph, link_weights, context);
  const auto is_heard = [&](Index i, Index at) {
    return Index{links.values[at] != 0} &
           (Index{i >= settled} | Index{links.columns[at] < settled});
  };
  Csr matrix{n, Array<Index>(n + 1)};
  context.for_each(n, kGrain, [&](Index i) {
    Index count = 1;
    for (Index at = links.offsets[i]; at < links.offsets[i + 1]; ++at) count += is_heard(i, at);
    matrix.offsets[i + 1] = count;
  });
  std::partial_sum(matrix.offsets.begin(), matrix.offsets.end(), matrix.offsets.begin());
  matrix.make_room(context);
  Array<float> factors(n);
  context.for_each(n, kGrain, [&](Index i) {
    Index to = matrix.offsets[i];
    Index at = links.offsets[i];
    const auto copy_entries_below = [&](Index column) {
      for (; at < links.offsets[i + 1] && links.columns[at] < column && to < matrix.offsets[i + 1];
           ++at) {
        matrix.columns[to] = links.columns[at];
        matrix.values[to] = links.values[at];
        to += is_heard(i, at);
      }
    };
    copy_entries_below(i);
    matrix.columns[to] = static_cast<Id>(i);
    matrix.values[to++] = 1;
    copy_entries_below(n);
    const auto row = matrix.row_values(i);
    factors[i] = 1 / std::sqrt(std::accumulate(row.begin(), row.end(), 0.0F));
  });
  context.for_each(n, kGrain, [&](Index i) {
    for (Index at = matrix.offsets[i]; at < matrix.offsets[i + 1]; ++at)
      matrix.values[at] *= factors[i] * factors[matrix.columns[at]];
  });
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
  Matrix summed(n, kSlab);
  Matrix spare(n, kSlab);
  if (spread.cols() == kSlab) {
    propagate(*backend, propagation.view(), {ones.data(), kSpreadHops + 1, kSlab}, spread, summed,
              spare);
    backend->unit_rows({summed});
    return summed;
  }
  Matrix own(n, kSlab);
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

#include "methods/keel/host_encoder.hpp"

#include <algorithm>

#include "core/paging.hpp"
#include "nn/propagation.hpp"

namespace graphkeel {
namespace {

/// So that the three matrices of a propagation take at most two fifths of the cap.
Index columns_at_a_time(Index nodes, Index dim) {
  constexpr Index kCacheLine = 16;
  const Index cap = Paging::current().cap;
  const Index fitting = cap * 2 / 5 / (3 * nodes * Index{sizeof(float)});
  if (cap == 0 || fitting >= dim) return dim;
  return std::min(dim, std::max<Index>(fitting / kCacheLine, 1) * kCacheLine);
}

Matrix columns_of(ConstView matrix, Index first, Index count) {
  Matrix some(matrix.rows, count);
  for (Index i = 0; i < matrix.rows; ++i) std::copy_n(matrix.row(i) + first, count, some.row(i));
  return some;
}

}  // namespace

Encoding encode_on_host(const Attributes& attributes, const KeelInputs& inputs,
                        const EncoderWeights& weights, const Csr& propagation,
                        const Context& context) {
  const auto backend = make_cpu_backend(context);
  const Index n = propagation.rows();
  const Index dim = weights.hop_mix.cols;
  const Index width = columns_at_a_time(n, dim);
  Matrix room = [&] {
    const Paging hot = Paging::in_memory();
    return Matrix((width < dim ? 3 : 2) * n, width);
  }();
  const CodedAttributes coded = inputs.coding.coded(attributes);
  Encoding out{Matrix(n, dim), std::vector<float>(n)};
  for (Index first = 0; first < dim; first += width) {
    const Index count = std::min(width, dim - first);
    const View h{room.row(0), n, count};
    const View spare{room.row(n), n, count};
    const View z = count == dim ? out.unit.view() : View{room.row(2 * n), n, count};
    coded.multiply(columns_of(weights.attribute_vectors, first, count), h, context);
    context.for_each(weights.node_table.rows, 1024, [&](Index row) {
      float* own = h.row(inputs.table[row]);
      std::transform(own, own + count, weights.node_table.row(row) + first, own, std::plus());
    });
    propagate(*backend, propagation.view(), columns_of(weights.hop_mix, first, count), h, z, spare);
    if (count == dim) break;
    context.for_each(n, 1024,
                     [&](Index i) { std::copy_n(z.row(i), count, out.unit.row(i) + first); });
  }
  backend->unit_rows({out.unit, weights.popularity_direction.data, out.popularity.data()});
  return out;
}

}  // namespace graphkeel

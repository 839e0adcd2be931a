#include "embed/keel/host_encoder.hpp"

#include <algorithm>

#include "learn/nn/propagation.hpp"

namespace graphkeel {
namespace {

/// So that the three matrices of a propagation take at most two fifths of the cap. In a large
/// graph, narrower rows also stay in the cache.
Index columns_at_a_time(Index nodes, Index dim, Index cap) {
  constexpr Index kCacheLine = 16;
  constexpr Index kManyNodes = 50'000;
  const Index most = nodes < kManyNodes ? dim : std::min(dim, 4 * kCacheLine);
  const Index fitting = cap * 2 / 5 / (3 * nodes * Index{sizeof(float)});
  if (cap == 0 || fitting >= most) return most;
  return std::min(most, std::max<Index>(fitting / kCacheLine, 1) * kCacheLine);
}

}  // namespace

void encoder_inputs(const CodedAttributes& coded, const KeelInputs& inputs,
                    const EncoderWeights& weights, Index first, View h, const Context& context) {
  coded.multiply(columns_of(weights.attribute_vectors, first, h.cols), h, context);
  context.for_each(weights.node_table.rows, 1024, [&](Index row) {
    float* own = h.row(inputs.table[row]);
    std::transform(own, own + h.cols, weights.node_table.row(row) + first, own, std::plus());
  });
}

Encoding encode_on_host(const Attributes& attributes, const KeelInputs& inputs,
                        const EncoderWeights& weights, const Csr& propagation,
                        const Context& context) {
  const auto backend = make_cpu_backend(context);
  const Index n = propagation.rows();
  const Index dim = weights.hop_mix.cols;
  const Index width = columns_at_a_time(n, dim, context.storage().cap());
  Matrix room = [&] {
    const StorageScope hot(context.storage().in_memory());
    return Matrix((width < dim ? 3 : 2) * n, width);
  }();
  const CodedAttributes coded = inputs.coding.coded(attributes, context);
  Encoding out{Matrix(n, dim), Array<float>(n)};
  for (Index first = 0; first < dim; first += width) {
    const Index count = std::min(width, dim - first);
    const View h{room.row(0), n, count};
    const View spare{room.row(n), n, count};
    const View z = count == dim ? out.unit.view() : View{room.row(2 * n), n, count};
    encoder_inputs(coded, inputs, weights, first, h, context);
    propagate(*backend, propagation.view(), columns_of(weights.hop_mix, first, count), h, z, spare);
    if (count == dim) break;
    context.for_each(n, 1024,
                     [&](Index i) { std::copy_n(z.row(i), count, out.unit.row(i) + first); });
  }
  backend->unit_rows({out.unit, weights.popularity_direction.data, out.popularity.data()});
  return out;
}

}  // namespace graphkeel

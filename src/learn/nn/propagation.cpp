#include "learn/nn/propagation.hpp"

#include <utility>

namespace graphkeel {

void propagate(Backend& backend, SparseView a, ConstView mix, ConstView h, View z, View spare) {
  // Horner's rule, going back and forth between the two buffers so as to end in z.
  const Index hops = mix.rows - 1;
  ConstView in = h;
  for (Index k = hops - 1; k >= 0; --k) {
    const View out = k % 2 == 0 ? z : spare;
    backend.hop({a, in, k == hops - 1 ? mix.row(hops) : nullptr, mix.row(k), h, out});
    in = out;
  }
}

void propagate_backward(Backend& backend, SparseView a, ConstView mix, ConstView h, View d_z,
                        View spare, View d_mix, View d_h) {
  // With g_k = a^k d_z:  d_h = sum of mix_k * g_k,  d_mix_k = column sums of g_k * h.
  for (Index k = 1; k < mix.rows; ++k) {
    const View out = k + 1 < mix.rows ? spare : View{};
    const Index row = k == 1 ? 0 : k;
    backend.hop_backward({a, d_z, k == 1, mix.row(row), h, out, d_h, d_mix.row(row)});
    std::swap(d_z, spare);
  }
}

}  // namespace graphkeel

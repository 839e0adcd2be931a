#include "embed/fastrp/projection.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "device/functors/fastrp/projection_cells.hpp"
#include "device/functors/matrix_cells.hpp"
#include "learn/nn/device_csr.hpp"

namespace graphkeel {

Projection Projection::from(const Tensors& saved) {
  return {static_cast<std::uint64_t>(saved.span<Index>("seed", 1)[0]),
          saved.matrix("embeddings").cols, saved.span<float>("degree_power", 1)[0],
          saved.vector<float>("hop_weights")};
}

Tensors Projection::tensors() const {
  Tensors saved;
  saved.set("seed", Array{static_cast<Index>(seed)});
  saved.set("degree_power", Array{degree_power});
  saved.set("hop_weights", weights);
  return saved;
}

Matrix Projection::of(const Csr& links, Backend& backend) const {
  const Index n = links.rows();
  Array<float> scales(n);
  for (Index i = 0; i < n; ++i) {
    const auto row = links.row_values(i);
    if (!row.empty())
      scales[i] = std::pow(std::accumulate(row.begin(), row.end(), 0.0F), degree_power);
  }
  const Buffer<float> row_scales(backend, scales);
  const DeviceCsr a(backend, links);
  const DeviceMatrix sum(backend, n, dim);
  {
    RoundedKernels* rounded = backend.rounded_kernels(dim);
    DeviceMatrix last(backend, n, rounded != nullptr ? dim / 2 : dim);
    DeviceMatrix next(backend, n, dim);
    Matrix one_hop(2, dim);  // a mix; rounded kernels run on the host
    std::fill_n(one_hop.row(1), dim, 1.0F);
    backend.for_cells(next,
                      SparseSigns{CounterRng{seed, stream_key("fastrp")}, row_scales.data(), next});
    for (float weight : weights) {
      if (rounded != nullptr) {
        const RoundedView in{reinterpret_cast<std::uint32_t*>(last.data), n, dim / 2};
        rounded->round_rows(next, in);
        rounded->propagate({a.view(), one_hop, in, nullptr}, next);
      } else {
        std::swap(last, next);
        backend.sparse_product({a.view(), last, next});
      }
      backend.unit_rows({next});
      if (weight != 0) backend.for_cells(sum, Axpby{weight, next, 1, sum});
    }
  }
  backend.unit_rows({sum});
  return download(backend, sum);
}

}  // namespace graphkeel

#include "graph/coded_attributes.hpp"

#include <algorithm>
#include <numeric>

#include "device/backend.hpp"

namespace graphkeel {

void CodedAttributes::multiply(ConstView weights, View out, const Context& context) const {
  const auto backend = make_cpu_backend(context);
  backend->sparse_product({sparse.view(), weights, out});
  if (dense.cols() > 0 && out.cols > 0)
    backend->gemm({dense.view(), gather_rows(weights, dense_attributes).view(), out, Write::add});
}

float CodedAttributes::dot(Id a, Id b) const {
  return std::inner_product(dense.row(a), dense.row(a + 1), dense.row(b), sparse.dot(a, b));
}

Csr CodedAttributes::rows_at(std::span<const Id> nodes) const {
  Csr rows{.cols = sparse.cols};
  for (Id node : nodes) {
    Index at = sparse.offsets[node];
    const auto add_sparse_below = [&](Index attribute) {
      for (; at < sparse.offsets[node + 1] && sparse.columns[at] < attribute; ++at)
        rows.add(sparse.columns[at], sparse.values[at]);
    };
    for (Index k = 0; k < dense.cols(); ++k) {
      add_sparse_below(dense_attributes[k]);
      if (dense(node, k) != 0) rows.add(dense_attributes[k], dense(node, k));
    }
    add_sparse_below(sparse.cols);
    rows.end_row();
  }
  return rows;
}

}  // namespace graphkeel

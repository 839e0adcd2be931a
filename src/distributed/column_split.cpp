#include "distributed/column_split.hpp"

#include <algorithm>
#include <cmath>

#include "math/batch_items.hpp"

namespace graphkeel {

Share column_share(Index cols, int rank, int ranks) {
  const Index groups = chunk_count(cols, kColumnGroup);
  const Index first = groups * rank / ranks * kColumnGroup;
  return {first, std::min(cols, groups * (rank + 1) / ranks * kColumnGroup) - first};
}

Matrix gather_columns(Backend& backend, Communicator& comm, ConstView own, Index cols,
                      std::span<const Id> order) {
  constexpr Index kBlock = 1024;  // rows at a time, so that no second copy is needed
  Matrix whole = comm.is_root() ? Matrix(own.rows, cols) : Matrix();
  Matrix block(std::min(kBlock, own.rows), cols);
  for (Index first = 0; first < own.rows; first += kBlock) {
    for (int from = 0; from < comm.size(); ++from) {
      const Share share = column_share(cols, from, comm.size());
      const View part{block.row(0), std::min(kBlock, own.rows - first), share.count};
      const Index bytes = part.size() * Index{sizeof(float)};
      if (from == comm.rank()) backend.copy(part.data, own.row(first), bytes);
      if (from != 0) comm.pass_to_leader(part.data, bytes, from);
      for (Index i = 0; comm.is_root() && i < part.rows; ++i) {
        std::copy_n(part.row(i), part.cols,
                    whole.row(order.empty() ? first + i : order[first + i]) + share.first);
      }
    }
  }
  return whole;
}

void unit_rows(Backend& backend, Communicator& comm, const UnitRows& rows) {
  backend.unit_rows(rows);
  if (comm.size() == 1) return;
  const Index n = rows.z.rows;
  std::vector<float> factors(rows.length, rows.length + n);
  for (Index i = 0; i < n; ++i) rows.length[i] *= rows.length[i];
  comm.sum({rows.length, n, 1});
  comm.sum({rows.projection, n, 1});
  for (Index i = 0; i < n; ++i) {
    rows.length[i] = std::sqrt(rows.length[i]);
    factors[i] = rows.length[i] > 0 ? factors[i] / rows.length[i] : 0;
  }
  backend.for_items(n, ScaleRows{factors.data(), rows.z});
}

void unit_rows_backward(Backend& backend, Communicator& comm, const UnitRowsBackward& rows) {
  if (comm.size() == 1) {
    backend.unit_rows_backward(rows);
    return;
  }
  // The kernel takes off this rank's part of u <u, du> / |z|; the others' parts follow.
  const Index n = rows.unit.rows;
  std::vector<Pair> selves(n);
  for (Id i = 0; i < n; ++i) selves[i] = {i, i};
  std::vector<float> own(n);
  backend.pair_dots({selves.data(), n}, rows.unit, rows.gradient, own.data());
  std::vector<float> all = own;
  comm.sum({all.data(), n, 1});
  for (Index i = 0; i < n; ++i)
    all[i] = rows.length[i] > 1e-12F ? (own[i] - all[i]) / rows.length[i] : 0;
  backend.unit_rows_backward(rows);
  backend.add_pair_rows({selves.data(), n}, End::first, all.data(), rows.unit, rows.gradient);
}

}  // namespace graphkeel

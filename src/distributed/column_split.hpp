// Matrices whose columns are shared out among the ranks. With one rank these are the plain kernels.
#pragma once

#include "backend/backend.hpp"
#include "core/matrix.hpp"
#include "distributed/communicator.hpp"

namespace graphkeel {

/// Columns go to ranks in groups of this many.
constexpr Index kColumnGroup = 8;

Share column_share(Index cols, int rank, int ranks);
inline Share column_share(Index cols, const Communicator& comm) {
  return column_share(cols, comm.rank(), comm.size());
}

/// The whole matrix on the root rank, and an empty one elsewhere. With an `order`, row i of the
/// parts becomes row order[i].
Matrix gather_columns(Backend& backend, Communicator& comm, ConstView own, Index cols,
                      std::span<const Id> order = {});

/// Lengths and projections are those of whole rows.
void unit_rows(Backend& backend, Communicator& comm, const UnitRows& rows);
void unit_rows_backward(Backend& backend, Communicator& comm, const UnitRowsBackward& rows);

}  // namespace graphkeel

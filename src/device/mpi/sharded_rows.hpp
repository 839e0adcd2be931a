#pragma once

#include <vector>

#include "core/tensors.hpp"
#include "device/backend.hpp"
#include "device/mpi/communicator.hpp"

namespace graphkeel {

/// A host matrix whose rows are cut into parts, each of which one rank keeps. It starts as zeros,
/// and under a cap on memory it is in a scratch file. Every rank makes every call but own().
class ShardedRows {
 public:
  /// Part p is the rows [offsets[p], offsets[p + 1]).
  ShardedRows(Array<Index> offsets, Index cols, Communicator& comm);

  Index parts() const { return std::ssize(offsets_) - 1; }
  /// Empty on the other ranks.
  View own(Index part);

  /// Copies a part to `rows`, which only rank `taker` reads, and which is in the backend's memory.
  void fetch(Index part, int taker, Backend& backend, float* rows);
  /// The reverse.
  void put_back(Index part, int taker, Backend& backend, float* rows);

  /// Copies the rows that this rank wants, which ascend, to the backend's memory.
  void fetch_rows(std::span<const Id> wanted, Backend& backend, float* rows);

  /// All rows, on the root rank, until they next change. With other ranks, theirs are streamed into
  /// a scratch file.
  Tensor whole() const;
  /// Each rank takes its parts.
  void assign(ConstView all);

 private:
  int keeper(Index part) const { return static_cast<int>(part % comm_->size()); }
  Index rows_of(Index part) const { return offsets_[part + 1] - offsets_[part]; }
  Index bytes_of(Index part) const { return rows_of(part) * cols_ * Index{sizeof(float)}; }

  Communicator* comm_;
  Array<Index> offsets_;
  Index cols_;
  Matrix kept_;
  std::vector<float*> starts_;  // of each part in it; null for another rank's
};

}  // namespace graphkeel

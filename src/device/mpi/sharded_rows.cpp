#include "device/mpi/sharded_rows.hpp"

#include <algorithm>
#include <utility>

#include "core/storage.hpp"

namespace graphkeel {

ShardedRows::ShardedRows(Array<Index> offsets, Index cols, Communicator& comm)
    : comm_(&comm), offsets_(std::move(offsets)), cols_(cols), starts_(parts()) {
  Index rows = 0;
  for (Index part = comm.rank(); part < parts(); part += comm.size()) rows += rows_of(part);
  const StorageScope cold(Storage::current().on_disk());
  kept_ = Matrix(rows, cols);
  rows = 0;
  for (Index part = comm.rank(); part < parts(); part += comm.size()) {
    starts_[part] = kept_.row(rows);
    rows += rows_of(part);
  }
}

View ShardedRows::own(Index part) {
  return {starts_[part], keeper(part) == comm_->rank() ? rows_of(part) : 0, cols_};
}

void ShardedRows::fetch(Index part, int taker, Backend& backend, float* rows) {
  const bool takes = taker == comm_->rank();
  if (keeper(part) != taker) {
    comm_->pass(takes ? rows : starts_[part], bytes_of(part), keeper(part), taker);
  } else if (takes) {
    backend.copy(rows, starts_[part], bytes_of(part));
  }
}

void ShardedRows::put_back(Index part, int taker, Backend& backend, float* rows) {
  const bool takes = taker == comm_->rank();
  if (keeper(part) != taker) {
    comm_->pass(takes ? rows : starts_[part], bytes_of(part), taker, keeper(part));
  } else if (takes) {
    backend.copy(starts_[part], rows, bytes_of(part));
  }
}

void ShardedRows::fetch_rows(std::span<const Id> wanted, Backend& backend, float* rows) {
  for (int taker = 0; taker < comm_->size(); ++taker) {
    Array<Id> asked(wanted.begin(), wanted.end());
    comm_->broadcast_values(asked, taker);
    auto next = asked.begin();
    for (Index part = 0; part < parts(); ++part) {
      const auto first =
          std::exchange(next, std::lower_bound(next, asked.end(), offsets_[part + 1]));
      if (comm_->rank() != taker && comm_->rank() != keeper(part)) continue;
      Matrix some(next - first, cols_);
      const Index bytes = some.view().size() * Index{sizeof(float)};
      for (Index i = 0; i < some.rows() && comm_->rank() == keeper(part); ++i)
        std::copy_n(own(part).row(first[i] - offsets_[part]), cols_, some.row(i));
      if (keeper(part) != taker) comm_->pass(some.row(0), bytes, keeper(part), taker);
      if (comm_->rank() == taker)
        backend.copy(rows + (first - asked.begin()) * cols_, some.row(0), bytes);
    }
  }
}

Tensor ShardedRows::whole() const {
  const Index rows = comm_->is_root() ? offsets_.back() : 0;
  if (comm_->size() == 1) return {ElementType::f32, {rows, cols_}, kept_.storage()};
  const StorageScope cold(Storage::current().on_disk());
  Matrix all(rows, cols_);
  for (Index part = 0; part < parts(); ++part) {
    float* place = comm_->is_root() ? all.row(offsets_[part]) : starts_[part];
    if (keeper(part) != 0) {
      comm_->pass(place, bytes_of(part), keeper(part), 0);
    } else if (comm_->is_root()) {
      std::copy_n(starts_[part], rows_of(part) * cols_, place);
    }
  }
  return {ElementType::f32, {rows, cols_}, all.storage()};
}

void ShardedRows::assign(ConstView all) {
  for (Index part = comm_->rank(); part < parts(); part += comm_->size())
    std::copy_n(all.row(offsets_[part]), rows_of(part) * cols_, starts_[part]);
}

}  // namespace graphkeel

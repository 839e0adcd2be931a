#pragma once

#include <algorithm>
#include <span>

#include "core/array.hpp"
#include "core/types.hpp"

namespace graphkeel {

/// A stretch of rows, columns or items.
struct Share {
  Index first = 0;
  Index count = 0;

  /// That stretch of them.
  template <class Items>
  auto of(const Items& items) const {
    return std::span(items).subspan(first, count);
  }
};

/// The processes that run one fit together. All must make the same calls in the same order, on
/// host memory. This class itself is an MPI job of one, for which the calls do nothing.
class Communicator {
 public:
  virtual ~Communicator() = default;

  virtual int rank() const { return 0; }
  virtual int size() const { return 1; }
  /// Each rank's values become the sums over all ranks.
  virtual void sum(View /*values*/) {}
  virtual void broadcast(void* /*data*/, Index /*bytes*/, int /*from*/) {}
  /// From one rank to another; the remaining ranks return at once.
  virtual void pass(void* /*data*/, Index /*bytes*/, int /*from*/, int /*to*/) {}
  /// While an MPI job is at work, a rank that exits takes the whole job down instead of waiting.
  virtual void set_working(bool /*working*/) {}

  /// Returns once every rank has called it.
  void barrier() {
    float nothing = 0;
    sum({&nothing, 1, 1});
  }

  /// The root rank validates, and writes every file.
  bool is_root() const { return rank() == 0; }
  /// It starts at a multiple of `group`.
  Share share_of(Index count, Index group = 1) const { return share_of_rank(rank(), count, group); }
  Share share_of_rank(int which, Index count, Index group = 1) const {
    const Index groups = (count + group - 1) / group;
    const Index first = groups * which / size() * group;
    return {first, std::min(count, groups * (which + 1) / size() * group) - first};
  }

  /// Gives every rank the values of one, whatever it had before.
  template <class T>
  void broadcast_values(Array<T>& values, int from = 0) {
    Index count = std::ssize(values);
    broadcast(&count, sizeof count, from);
    values.resize(count);
    broadcast(values.data(), count * Index{sizeof(T)}, from);
  }
};

Communicator& single_process();

/// All the ranks that mpirun started. The plug-in for its MPI is loaded on the first call; throws
/// Error if that fails.
Communicator& mpi_world();

}  // namespace graphkeel

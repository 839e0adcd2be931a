#pragma once

#include <functional>
#include <memory>

#include "core/context.hpp"
#include "device/item_work.hpp"
#include "device/kernel_arguments.hpp"

namespace graphkeel {

/// Where fetching rows is the cost, these keep what is fetched in bfloat16, which halves it. Sums
/// are taken in single precision.
class RoundedKernels {
 public:
  virtual ~RoundedKernels() = default;

  virtual void round_rows(ConstView from, RoundedView to) = 0;
  virtual void propagate(const RoundedPropagation& propagation, View z) = 0;
  /// Adds to d_mix and replaces d_h, which may be d_z.
  virtual void propagate_backward(const RoundedPropagation& propagation, ConstView d_z, View d_mix,
                                  View d_h) = 0;
};

/// Memory and coarse kernels on one device. A method is written once, against this.
/// On the CPU, results never depend on the number of threads. One thread at a time may use it.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual Index available_bytes() = 0;
  virtual std::shared_ptr<void> allocate(Index bytes) = 0;  // zeroed
  /// Either side may be host memory.
  virtual void copy(void* to, const void* from, Index bytes) = 0;
  virtual void zero(View values) = 0;

  /// Calls `kernels`, which must neither allocate nor copy, so that a GPU never waits for the host.
  virtual void step(const std::function<void()>& kernels) = 0;

  virtual void gemm(const Gemm& product) = 0;
  /// sums += the sum of the rows.
  virtual void add_column_sums(ConstView matrix, float* sums) = 0;
  /// In place. `log_sums`, a row each, may be null.
  virtual void softmax_rows(View logits, float* log_sums) = 0;
  virtual void unit_rows(const UnitRows& rows) = 0;
  virtual void unit_rows_backward(const UnitRowsBackward& rows) = 0;

  virtual void select(const Select& selection) = 0;
  /// a = D^-1/2 a D^-1/2, with D the row sums, which must be positive.
  virtual void normalise_symmetric(const SparseSlots& a) = 0;
  virtual void sparse_product(const SparseProduct& product) = 0;
  virtual void scatter(const Scatter& scatter) = 0;
  /// Sets the value of each entry (i, j) of `cells` to <a[i], b[j]>.
  virtual void sampled_product(const SparseSlots& cells, ConstView a, ConstView b) = 0;
  virtual void hop(const Hop& hop) = 0;
  virtual void hop_backward(const HopBackward& hop) = 0;
  /// Null if it has none for rows of this length.
  virtual RoundedKernels* rounded_kernels(Index /*cols*/) { return nullptr; }

  /// dots[p] = <a[first], b[second]>. Rounded copies are read only if both have one.
  virtual void pair_dots(PairList pairs, GatheredRows a, GatheredRows b, float* dots) = 0;
  /// to[that end] += weights[p] * from[the other end].
  virtual void add_pair_rows(PairList pairs, End end, const float* weights, GatheredRows from,
                             View to) = 0;
  /// to[first] += for_first[p] and to[second] += for_second[p]. `to` is a row or a column;
  /// `for_first` may be null.
  virtual void add_pair_values(PairList pairs, const float* for_first, const float* for_second,
                               View to) = 0;

  virtual void adam(const AdamStep& step) = 0;
  virtual void step_rows(const RowStep& step) = 0;

  virtual void run_items(Index count, ItemWork work, SumTargets sums) = 0;
  virtual void run_cells(Index rows, Index cols, CellWork work, SumTargets sums) = 0;

  template <class Functor>
  void for_items(Index count, const Functor& functor, SumTargets sums = {}) {
    run_items(count, &functor, sums);
  }
  /// Over one row of cells: items that are to be vectorised.
  template <class Functor>
  void for_row(Index count, const Functor& functor, SumTargets sums = {}) {
    run_cells(1, count, &functor, sums);
  }
  /// Over the cells of a matrix of this shape.
  template <class Functor>
  void for_cells(ConstView shape, const Functor& functor, SumTargets sums = {}) {
    run_cells(shape.rows, shape.cols, &functor, sums);
  }
};

/// `room` has a word for every two values, and is left alone if the backend does not round them.
inline GatheredRows with_rounded_copy(Backend& backend, ConstView rows, std::uint32_t* room) {
  RoundedKernels* kernels = backend.rounded_kernels(rows.cols);
  if (kernels == nullptr) return rows;
  const RoundedView copy{room, rows.rows, rows.cols / 2};
  kernels->round_rows(rows, copy);
  return {rows, copy};
}

/// Its memory is host memory, so it also serves code that answers queries. If the context has a
/// device, large dense products are computed there.
std::unique_ptr<Backend> make_cpu_backend(const Context& context);

/// A product on the calling thread alone, for the body of a parallel loop.
void multiply_here(const Gemm& product);

/// Loads the CUDA library. Throws Error, with the cause, if there is no GPU that it can use.
std::unique_ptr<Backend> make_cuda_backend(bool tf32);

}  // namespace graphkeel

#pragma once

#include <memory>

#include "backend/item_work.hpp"
#include "backend/kernel_arguments.hpp"
#include "core/context.hpp"

namespace graphkeel {

/// Memory and coarse kernels on one device. A method is written once, against this.
/// Results never depend on the number of threads. One thread at a time may use a Backend.
class Backend {
 public:
  virtual ~Backend() = default;

  virtual std::shared_ptr<void> allocate(Index bytes) = 0;  // zeroed
  /// Either side may be host memory.
  virtual void copy(void* to, const void* from, Index bytes) = 0;
  virtual void zero(View values) = 0;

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
  virtual void hop(const Hop& hop) = 0;
  virtual void hop_backward(const HopBackward& hop) = 0;

  /// dots[p] = <a[first], b[second]>.
  virtual void pair_dots(PairList pairs, ConstView a, ConstView b, float* dots) = 0;
  /// to[that end] += weights[p] * from[the other end].
  virtual void add_pair_rows(PairList pairs, End end, const float* weights, ConstView from,
                             View to) = 0;
  /// to[first] += for_first[p] and to[second] += for_second[p]. `for_first` may be null.
  virtual void add_pair_values(PairList pairs, const float* for_first, const float* for_second,
                               float* to) = 0;

  virtual void for_items(Index count, const ItemWork& work, SumTargets sums) = 0;
  void for_items(Index count, const ItemWork& work) { for_items(count, work, {}); }

  virtual void adam(const AdamStep& step) = 0;
};

/// Its memory is host memory, so it also serves code that answers questions.
std::unique_ptr<Backend> make_cpu_backend(const Context& context);

}  // namespace graphkeel

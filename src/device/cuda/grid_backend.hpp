// The backend for a GPU: which kernels make each operation. All that is CUDA's own is in Device,
// which cuda_device.cu defines, and which the tests emulate on the CPU.
#pragma once

#include <algorithm>
#include <vector>

#include "device/backend.hpp"
#include "device/cuda/sparse_kernels.hpp"
#include "device/functors.hpp"

namespace graphkeel::grid {

/// How many items a launch has: `count`, times a number on the device unless that is null.
struct Extent {
  Index count;
  const std::int32_t* times = nullptr;

  GK_HOST_DEVICE Index items() const { return times == nullptr ? count : count * *times; }
};

/// BLAS's sgemm: c = alpha op(a) op(b) + beta c, all stored by columns.
struct ColumnMajorProduct {
  bool transpose_a;
  bool transpose_b;
  Index m;
  Index n;
  Index k;
  float alpha;
  const float* a;
  Index a_step;
  const float* b;
  Index b_step;
  float beta;
  float* c;
};

/// Device runs its launches in order. It has available_bytes, reserve (not zeroed, and allowed
/// within a step), copy, clear, step, multiply, and the launches threads, summed and warps.
template <class Device>
class GridBackend final : public Backend {
 public:
  template <class... Arguments>
  explicit GridBackend(Arguments... arguments) : device_(arguments...) {}

  Index available_bytes() override { return device_.available_bytes(); }

  std::shared_ptr<void> allocate(Index bytes) override {
    std::shared_ptr<void> memory = device_.reserve(std::max<Index>(bytes, 1));
    device_.clear(memory.get(), bytes);
    return memory;
  }

  void copy(void* to, const void* from, Index bytes) override {
    if (bytes > 0) device_.copy(to, from, bytes);
  }

  void zero(View values) override {
    device_.clear(values.data, values.size() * Index{sizeof(float)});
  }

  void step(const std::function<void()>& kernels) override { device_.step(kernels); }

  void gemm(const Gemm& g) override {
    const Index depth = g.a.cols();
    const bool add = g.write == Write::add;
    const bool started = g.bias != nullptr || depth == 0;
    if (started) device_.threads(g.out.size(), StartProduct{g.out, add, g.bias});
    if (depth == 0 || g.out.size() == 0) return;
    // Read by columns, each matrix is its transpose, and transpose(a b) = transpose(b)
    // transpose(a).
    device_.multiply({g.b.transposed, g.a.transposed, g.out.cols, g.out.rows, depth, g.alpha,
                      g.b.stored.data, g.b.stored.cols, g.a.stored.data, g.a.stored.cols,
                      started || add ? 1.0F : 0.0F, g.out.data});
  }

  void add_column_sums(ConstView matrix, float* sums) override {
    sum_columns(matrix, CellValue{matrix}, sums);
  }

  void softmax_rows(View logits, float* log_sums) override {
    device_.warps({logits.rows}, Softmax{logits, log_sums});
  }

  void unit_rows(const UnitRows& u) override { device_.warps({u.z.rows}, Unit{u}); }

  void unit_rows_backward(const UnitRowsBackward& u) override {
    sum_columns(u.unit, DirectionTerm{u}, u.d_direction);
    device_.warps({u.unit.rows}, UnitBackward{u});
  }

  void select(const Select& s) override {
    for_segments({s.out.rows, s.offsets, s.offsets + 1}, SelectValues{s});
  }

  void normalise_symmetric(const SparseSlots& a) override {
    const View sums{room<float>(row_sums_, a.rows), a.rows, 1};
    zero(sums);
    for_segments(a, RowSums{a.values, sums.data});
    for_segments(a, DivideByRoots{a, sums.data});
  }

  void sparse_product(const SparseProduct& p) override {
    for_segments(p.a, Gather{{p.a, p.b, nullptr, nullptr, {}, p.out}, p.write == Write::add});
  }

  void scatter(const Scatter& s) override { for_segments(s.a, Spread{s}); }

  void sampled_product(const SparseSlots& cells, ConstView a, ConstView b) override {
    for_segments(cells, SampledDots{cells, a, b});
  }

  void hop(const Hop& h) override { for_segments(h.a, Gather{h, false}); }

  void hop_backward(const HopBackward& h) override {
    const View g =
        h.out.rows > 0 ? h.out : View{room<float>(last_hop_, h.in.size()), h.in.rows, h.in.cols};
    const Index row = h.first ? h.in.cols : 0;  // of `mix` and `d_mix`, for g
    sparse_product({h.a, h.in, g});
    if (h.first) sum_columns(h.in, HopTerm{h.in, h.base, h.mix, h.d_base, false}, h.d_mix);
    sum_columns(h.in, HopTerm{g, h.base, h.mix + row, h.d_base, true}, h.d_mix + row);
  }

  void pair_dots(PairList pairs, GatheredRows a, GatheredRows b, float* dots) override {
    device_.warps({pairs.count}, PairDots{pairs.pairs, a, b, dots});
  }

  void add_pair_rows(PairList pairs, End end, const float* weights, GatheredRows from,
                     View to) override {
    device_.warps({pairs.count}, AddPairRows{pairs.pairs, end, weights, from, to});
  }

  void add_pair_values(PairList pairs, const float* for_first, const float* for_second,
                       View to) override {
    device_.threads(pairs.count, AddPairValues{pairs.pairs, for_first, for_second, to.data});
  }

  void adam(const AdamStep& step) override { device_.threads(step.count, AdamValue{step}); }

  void step_rows(const RowStep& step) override {
    device_.warps({1, step.used.count}, StepRow{step});
    device_.clear(step.used.count, sizeof(std::int32_t));
  }

  void run_items(Index count, ItemWork work, SumTargets sums) override {
    std::visit(
        [&]<class Functor>(const Functor* functor) {
          if constexpr (TakesWarp<Functor>) {
            device_.warps({count}, EachItemOnAWarp<Functor>{*functor, sums});
          } else {
            device_.summed(count, *functor, sums);
          }
        },
        work);
  }

  void run_cells(Index rows, Index cols, CellWork work, SumTargets sums) override {
    std::visit(
        [&]<class Functor>(const Functor* functor) {
          device_.summed(rows * cols, EachCell<Functor>{*functor, cols}, sums);
        },
        work);
  }

 private:
  /// Outgrown memory is kept, since kernels that have not yet run may use it.
  struct Scratch {
    std::vector<std::shared_ptr<void>> blocks;
    Index bytes = 0;
  };

  template <class T>
  T* room(Scratch& scratch, Index count) {
    const Index bytes = std::max<Index>(count, 1) * Index{sizeof(T)};
    if (bytes > scratch.bytes) {
      scratch.bytes = std::max(bytes, 2 * scratch.bytes);
      scratch.blocks.push_back(device_.reserve(scratch.bytes));
    }
    return static_cast<T*>(scratch.blocks.back().get());
  }

  template <class Term>
  void sum_columns(ConstView shape, const Term& term, float* sums) {
    const Index strip = std::max<Index>(16, shape.rows / 8192);
    device_.threads(chunk_count(shape.rows, strip) * shape.cols,
                    ColumnSums<Term>{term, shape.rows, shape.cols, strip, sums});
  }

  template <class Body>
  void for_segments(const SparseView& a, const Body& body) {
    auto* listed = room<std::int32_t>(long_rows_, 1 + a.rows);
    const LongRows longer{listed, listed + 1};
    device_.clear(longer.count, sizeof(std::int32_t));
    device_.warps({a.rows}, FirstSegments<Body>{a, longer, body});
    device_.warps({kWarpsOnALongRow, longer.count}, LaterSegments<Body>{a, longer, body});
  }

  Device device_;
  Scratch long_rows_;
  Scratch row_sums_;
  Scratch last_hop_;
};

}  // namespace graphkeel::grid

// Shares the kernels' work among threads. Sums are taken in chunks that depend on sizes alone.

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstring>

#include "core/machine.hpp"
#include "core/matrix.hpp"
#include "device/backend.hpp"
#include "device/cpu/row_buckets.hpp"
#include "device/cpu/simd.hpp"
#include "device/shared_device.hpp"

namespace graphkeel {
namespace {

constexpr Index kRowGrain = 128;
constexpr Index kItemGrain = 1024;
constexpr Index kValueGrain = 16384;
constexpr Index kColumnGrain = 64;

/// Few rows may be long ones, as in a transposed attribute matrix: then chunks must be small.
Index sparse_grain(Index rows) { return std::clamp<Index>(rows / 32, 1, kRowGrain); }

/// The list has room for one more than there are rows, so that there is no branch.
void list_columns(const SparseView& a, UsedRows used) {
  std::int32_t count = *used.count;
  for (Index i = 0; i < a.rows; ++i) {
    for (Index at = a.begin[i]; at < a.end[i]; ++at) {
      const Id column = used.list[count] = a.columns[at];
      count += 1 - used.flags[column];
      used.flags[column] = 1;
    }
  }
  *used.count = count;
}

class CpuBackend final : public Backend, public RoundedKernels {
 public:
  explicit CpuBackend(Context context) : context_(std::move(context)) {}

  Index available_bytes() override { return usable_memory(); }

  std::shared_ptr<void> allocate(Index bytes) override { return allocate_host(bytes); }

  void copy(void* to, const void* from, Index bytes) override {
    if (bytes > 0) std::memcpy(to, from, bytes);
  }

  void zero(View values) override {
    split(values.size(), kValueGrain,
          [&](Range part) { std::fill(values.data + part.begin, values.data + part.end, 0.0F); });
  }

  void step(const std::function<void()>& kernels) override { kernels(); }

  void gemm(const Gemm& g) override {
    if (SharedDevice* device = context_.device(); device != nullptr && device->try_gemm(g)) return;
    constexpr Index kDepthGrain = 512;
    const Index depth = g.a.cols();
    if (g.rectified && g.out.cols >= kColumnGrain) {
      rectified_gemm(g);
      return;
    }
    if (g.out.rows <= kMaxGemmRows && g.out.cols <= kMaxGemmCols && depth > 2 * kDepthGrain) {
      // A weight's gradient: a small result summed over many nodes, so the sum is what is split.
      if (g.write == Write::replace) zero(g.out);
      sum_chunks(depth, kDepthGrain, g.out.size(), g.out.data, [&](Range part, float* sums) {
        const Gemm piece{g.a, g.b, {sums, g.out.rows, g.out.cols}, Write::add, g.alpha, g.bias};
        gemm_.dense(piece, {0, g.out.rows}, {0, g.out.cols}, part);
      });
      return;
    }
    // Tiles are cut evenly, and in two at least, so that a small batch still has work for two.
    // Each packs its part of b, so those of a large product are taller.
    const bool large = !g.a.transposed && depth > kDepthGrain && g.out.cols > 4 * kMaxGemmCols;
    const Index down = chunk_count(g.out.rows, (large ? 4 : 1) * kMaxGemmRows);
    const bool worth_halving = down == 1 && g.out.size() * depth > 1'000'000;
    const Index across =
        std::max<Index>(chunk_count(g.out.cols, kMaxGemmCols), worth_halving ? 2 : 1);
    const Index tall = chunk_count(chunk_count(g.out.rows, std::max<Index>(down, 1)), 6) * 6;
    const Index wide = chunk_count(chunk_count(g.out.cols, across), 32) * 32;
    context_.for_each(down * across, 1, [&](Index tile) {
      const Index row = tile / across * tall;
      const Index col = tile % across * wide;
      if (row >= g.out.rows || col >= g.out.cols) return;
      gemm_.dense(g, {row, std::min(row + tall, g.out.rows)},
                  {col, std::min(col + wide, g.out.cols)}, {0, depth});
    });
  }

  void add_column_sums(ConstView matrix, float* sums) override {
    sum_chunks(matrix.rows, kItemGrain, matrix.cols, sums,
               [&](Range rows, float* partial) { rows_.column_sums(matrix, rows, partial); });
  }

  void softmax_rows(View logits, float* log_sums) override {
    split(logits.rows, kRowGrain, [&](Range rows) { rows_.softmax(logits, log_sums, rows); });
  }

  void unit_rows(const UnitRows& u) override {
    split(u.z.rows, kRowGrain, [&](Range rows) { rows_.unit(u, rows); });
  }

  void unit_rows_backward(const UnitRowsBackward& u) override {
    sum_chunks(u.unit.rows, kRowGrain, u.unit.cols, u.d_direction,
               [&](Range rows, float* partial) { rows_.unit_backward(u, rows, partial); });
  }

  void select(const Select& arguments) override {
    split(arguments.out.rows, sparse_grain(arguments.out.rows), [&](Range rows) {
      const Select s = arguments;
      Index next = s.offsets[rows.begin];  // entries close up within a chunk
      for (Index i = rows.begin; i < rows.end; ++i) {
        s.out.begin[i] = next;
        for (Index at = s.offsets[i], end = s.offsets[i + 1]; at < end; ++at) {
          const float value = s.item_values[s.items == nullptr ? at : s.items[at]];
          s.out.columns[next] = s.columns[at];
          s.out.values[next] = value;
          next += std::bit_cast<std::uint32_t>(value) << 1 != 0 ? 1 : 0;  // quicker than != 0
        }
        s.out.end[i] = next;
      }
    });
  }

  void normalise_symmetric(const SparseSlots& a) override {
    scratch_.resize(a.rows);
    float* factors = scratch_.data();
    context_.for_each(a.rows, 4 * kRowGrain, [&](Index i) {
      float sum = 0;
      for (Index at = a.begin[i]; at < a.end[i]; ++at) sum += a.values[at];
      factors[i] = 1 / std::sqrt(sum);
    });
    context_.for_each(a.rows, 4 * kRowGrain, [&](Index i) {
      for (Index at = a.begin[i]; at < a.end[i]; ++at) {
        a.values[at] *= factors[i] * factors[a.columns[at]];
      }
    });
  }

  void sparse_product(const SparseProduct& p) override {
    if (p.b.cols >= kWideRow && p.a.rows <= 4096) {
      split(p.b.cols, kColumnGrain, [&](Range cols) { sparse_.product(p, {0, p.a.rows}, cols); });
      return;
    }
    split(p.a.rows, sparse_grain(p.a.rows), [&](Range rows) {
      sparse_.product(p, rows, {0, p.b.cols});
    });
  }

  void scatter(const Scatter& s) override {
    // Both ways, a cell's sum is taken in the order of the entries.
    constexpr int kMaxOwners = 8;
    const Index width = s.to.cols >= kWideRow ? kColumnGrain : std::max<Index>(s.to.cols, 1);
    const Index blocks = chunk_count(s.to.cols, width);
    if (blocks == 1 && context_.threads() > kMaxOwners) {
      const auto list = [&](Range rows, const auto& put) {
        for (Index i = rows.begin; i < rows.end; ++i) {
          for (Index at = s.a.begin[i]; at < s.a.end[i]; ++at)
            put({s.a.columns[at], static_cast<Id>(i), s.a.values[at]}, true);
        }
      };
      add_terms(s.a.rows, list, s.from, s.to);
    } else {
      // A few threads can each read every entry, and write only their own rows and columns.
      const Index owners = blocks > 1 || s.to.cols < 16 ? 1 : context_.threads();
      context_.for_each(blocks * owners, 1, [&](Index task) {
        const Index first = task / owners * width;
        sparse_.scatter(
            s, {s.to.rows * (task % owners) / owners, s.to.rows * (task % owners + 1) / owners},
            {first, std::min(first + width, s.to.cols)});
      });
    }
    if (s.used.list != nullptr) list_columns(s.a, s.used);
  }

  void sampled_product(const SparseSlots& cells, ConstView a, ConstView b) override {
    split(cells.rows, sparse_grain(cells.rows),
          [&](Range rows) { rows_.sampled_product(cells, a, b, rows); });
  }

  void hop(const Hop& h) override {
    split(h.out.rows, kRowGrain, [&](Range rows) { sparse_.hop(h, rows); });
  }

  void hop_backward(const HopBackward& h) override {
    sum_chunks(h.base.rows, kRowGrain, (h.first ? 2 : 1) * h.base.cols, h.d_mix,
               [&](Range rows, float* partial) { sparse_.hop_backward(h, rows, partial); });
  }

  RoundedKernels* rounded_kernels(Index cols) override {
    return cols % kRoundedGroup == 0 ? this : nullptr;
  }

  void round_rows(ConstView from, RoundedView to) override {
    split(from.rows, kRowGrain, [&](Range rows) { rounded_.round(from, to, rows); });
  }

  void propagate(const RoundedPropagation& p, View z) override {
    const Index hops = p.mix.rows - 1;
    RoundedHop h{p.a, p.h, p.mix.row(hops), nullptr, p.h};
    for (Index k = hops - 1; k >= 0; --k) {  // Horner's rule
      h.mix = p.mix.row(k);
      h.rounded_out = k > 0 ? p.room + k % 2 * p.h.size() : nullptr;
      h.out = k > 0 ? nullptr : z.data;
      split(z.rows, kRowGrain, [&](Range rows) { rounded_.hop(h, rows); });
      h.in.data = h.rounded_out;
      h.scale = nullptr;
    }
  }

  void propagate_backward(const RoundedPropagation& p, ConstView d_z, View d_mix,
                          View d_h) override {
    RoundedHop h{p.a, {p.room, p.h.rows, p.h.cols}};
    round_rows(d_z, h.in);
    for (Index k = 1; k + 1 < p.mix.rows; ++k) {
      h.rounded_out = p.room + k * p.h.size();
      split(d_z.rows, kRowGrain, [&](Range rows) { rounded_.hop(h, rows); });
      h.in.data = h.rounded_out;
    }
    sum_chunks(d_h.rows, kRowGrain, d_mix.size(), d_mix.data, [&](Range rows, float* partial) {
      rounded_.last_hop_backward(p, d_h, rows, partial);
    });
  }

  void pair_dots(PairList pairs, GatheredRows a, GatheredRows b, float* dots) override {
    split(pairs.count, kItemGrain, [&](Range part) {
      if (a.rounded.rows > 0 && b.rounded.rows > 0) {
        rounded_.pair_dots(pairs.pairs, a.rounded, b.rounded, dots, part);
      } else {
        rows_.pair_dots(pairs.pairs, a, b, dots, part);
      }
    });
  }

  void add_pair_rows(PairList pairs, End end, const float* weights, GatheredRows from,
                     View to) override {
    const auto list = [=](Range part, const auto& put) {
      for (Index p = part.begin; p < part.end; ++p) {
        const auto [a, b] = pairs.pairs[p];
        if (end != End::second) put({a, b, weights[p]}, a != kNone);
        if (end != End::first) put({b, a, weights[p]}, a != kNone);
      }
    };
    add_terms(pairs.count, list, from, to);
  }

  void add_pair_values(PairList pairs, const float* for_first, const float* for_second,
                       View to) override {
    // Sorting the values costs as much as adding them a few times. Both ways add in one order.
    constexpr int kMaxThreadsIdle = 4;
    if (context_.threads() > kMaxThreadsIdle) {
      const auto list = [=](Range part, const auto& put) {
        for (Index p = part.begin; p < part.end; ++p) {
          const auto [a, b] = pairs.pairs[p];
          if (for_first != nullptr) put({a, 0, for_first[p]}, a != kNone);
          put({b, 0, for_second[p]}, a != kNone);
        }
      };
      buckets_.run(pairs.count, to.size(), context_, list, [=](std::span<const RowTerm> terms) {
        for (const RowTerm term : terms) to.data[term.row] += term.weight;
      });
      return;
    }
    float ignored[8] = {};  // where a skipped pair's values go, which saves a coin-toss branch
    for (Index p = 0; p < pairs.count; ++p) {
      const auto [a, b] = pairs.pairs[p];
      const Index live = a != kNone ? 1 : 0;
      float* const sums[] = {ignored + p % 8, to.data};
      if (for_first != nullptr) sums[live][live * a] += for_first[p];
      sums[live][live * b] += for_second[p];
    }
  }

  void adam(const AdamStep& step) override {
    split(step.count, kValueGrain, [&](Range values) { rows_.adam(step, values); });
  }

  void step_rows(const RowStep& step) override {
    const Index grain = chunk_count(kValueGrain / 2, std::max<Index>(step.value.cols, 8));
    split(*step.used.count, grain, [&](Range listed) { rows_.step_rows(step, listed); });
    *step.used.count = 0;
  }

  void run_items(Index count, ItemWork work, SumTargets targets) override {
    // A walk or a row of targets is as much work as a hundred other items.
    const bool heavy = std::holds_alternative<const DrawWalks*>(work) ||
                       std::holds_alternative<const DrawTargets*>(work) ||
                       std::holds_alternative<const MixedSlotLoss*>(work) ||
                       std::holds_alternative<const ExpandRows*>(work) ||
                       std::holds_alternative<const LeastInRow*>(work);
    add_sums(count, heavy ? 8 : kItemGrain / 2, targets,
             [&](Range items, float* partial) { loop_over_items(work, items, partial); });
  }

  void run_cells(Index rows, Index cols, CellWork work, SumTargets targets) override {
    add_sums(rows * cols, kValueGrain / 2, targets,
             [&](Range cells, float* partial) { cells_(work, cols, cells, partial); });
  }

 private:
  void rectified_gemm(const Gemm& g) {
    const Index down = chunk_count(g.out.rows, kMaxRectifiedRows);
    const Index across = chunk_count(g.out.cols, kMaxGemmCols);
    context_.for_each(down * across, 1, [&](Index tile) {
      const Index strip = tile / across;
      const Index col = tile % across * kMaxGemmCols;
      gemm_.rectified(g, {g.out.rows * strip / down, g.out.rows * (strip + 1) / down},
                      {col, std::min(col + kMaxGemmCols, g.out.cols)});
    });
  }

  template <class List>
  void add_terms(Index items, const List& list, GatheredRows from, View to) {
    buckets_.run(items, to.rows, context_, list, [&](std::span<const RowTerm> terms) {
      if (from.rounded.rows > 0) {
        rounded_.add_terms(terms, from.rounded, to);
      } else {
        sparse_.add_terms(terms, from, to);
      }
    });
  }

  template <class Body>
  void add_sums(Index count, Index grain, SumTargets targets, const Body& body) {
    float sums[3] = {};
    sum_chunks(count, grain, 3, sums, body);
    if (targets.loss != nullptr) *targets.loss += sums[0];
    if (targets.d_scale != nullptr) *targets.d_scale += sums[1];
    if (targets.d_bias != nullptr) *targets.d_bias += sums[2];
  }

  template <class Body>
  void split(Index count, Index grain, const Body& body) {
    context_.for_chunks(count, grain, [&](Index begin, Index end) { body(Range{begin, end}); });
  }

  /// total[0..width) += what body(range, zeroed partial sums) leaves, chunk after chunk.
  template <class Body>
  void sum_chunks(Index count, Index least_grain, Index width, float* total, const Body& body) {
    constexpr Index kMaxChunks = 256;
    const Index grain = std::max(least_grain, chunk_count(count, kMaxChunks));
    const Index stride = chunk_count(width, 16) * 16 + 16;  // no two threads on one cache line
    const Index chunks = chunk_count(count, grain);
    if (std::ssize(partial_sums_) < chunks * stride) partial_sums_.resize(chunks * stride);
    const View partial{partial_sums_.data(), chunks, stride};
    split(count, grain, [&](Range part) {
      float* sums = partial.row(part.begin / grain);
      std::fill_n(sums, width, 0.0F);
      body(part, sums);
    });
    for (Index c = 0; c < chunks; ++c) rows_.column_sums({partial.row(c), 1, width}, {0, 1}, total);
  }

  Context context_;
  SparseKernels sparse_ = best_sparse_kernels();
  RowKernels rows_ = best_row_kernels();
  GemmKernels gemm_ = best_gemm_kernels();
  CellLoop cells_ = best_cell_loop();
  RoundedRowKernels rounded_ = best_rounded_kernels();
  RowBuckets buckets_;
  Array<float> partial_sums_;
  Array<float> scratch_;
};

}  // namespace

std::unique_ptr<Backend> make_cpu_backend(const Context& context) {
  return std::make_unique<CpuBackend>(context);
}

void multiply_here(const Gemm& product) {
  static const GemmKernels kernels = best_gemm_kernels();
  const View out = product.out;
  const Index tall = product.a.transposed ? kMaxGemmRows : out.rows;
  for (Index col = 0; col < out.cols; col += kMaxGemmCols) {
    for (Index row = 0; row < out.rows; row += tall) {
      kernels.dense(product, {row, std::min(row + tall, out.rows)},
                    {col, std::min(col + kMaxGemmCols, out.cols)}, {0, product.a.cols()});
    }
  }
}

}  // namespace graphkeel

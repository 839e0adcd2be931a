// Each GPU kernel against the CPU backend, on the same random inputs.
#include "device/functors.hpp"
#include "learn/nn/device_csr.hpp"
#include "support/emulated_gpu.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

/// Makes the inputs of a kernel on one backend, and keeps all its floats to compare.
class Workbench {
 public:
  explicit Workbench(Backend& on) : backend(on) {}

  View dense(Index rows, Index cols, float low = -1) {
    Array<float> values(rows * cols);
    for (float& value : values) value = low + 2 * to_unit(random_.word());
    return {floats_.emplace_back(backend, values).data(), rows, cols};
  }

  /// Every fourth row is empty, and row 1 is a hub that takes each warp more than one segment.
  SparseSlots sparse(Index rows, Index cols, Index hub = 9001) {
    Array<Index> offsets = {0};
    for (Index i = 0; i < rows; ++i) offsets.push_back(offsets.back() + (i == 1 ? hub : i % 4 * 3));
    Index* starts = keep(offsets);
    return {rows, starts, starts + 1, ids(offsets.back(), cols),
            dense(1, offsets.back(), 0.1F).data};
  }

  Id* ids(Index count, Index below) {
    Array<Id> drawn(count);
    for (Id& id : drawn) id = static_cast<Id>(random_.below(below));
    return keep(drawn);
  }

  PairList pairs(Index count, Index rows) {
    Array<Pair> drawn(count);
    for (Pair& pair : drawn)
      pair = {static_cast<Id>(random_.below(rows + 1)) - 1, static_cast<Id>(random_.below(rows))};
    return {keep(drawn), count};
  }

  template <class T>
  T* keep(const Array<T>& values) {
    const auto buffer = std::make_shared<Buffer<T>>(backend, values);
    others_.push_back(buffer);
    return buffer->data();
  }

  std::vector<Array<float>> results() const {
    std::vector<Array<float>> all;
    for (const Buffer<float>& buffer : floats_) all.push_back(buffer.download());
    return all;
  }

  Backend& backend;

 private:
  Random random_{5, "workbench"};
  std::vector<Buffer<float>> floats_;
  std::vector<std::shared_ptr<void>> others_;
};

class GpuKernels : public testing::TestWithParam<std::string> {
 protected:
  void SetUp() override {
    gpu_ = emulated() ? make_emulated_gpu(3) : real_gpu_or_null(tf32());
    if (!gpu_) GTEST_SKIP() << "There is no GPU.";
  }

  void expect_same(const std::function<void(Workbench&, Index width)>& run) {
    const auto cpu = make_cpu_backend(Context(2));
    for (Index width : emulated() ? Array<Index>{1, 17} : Array<Index>{1, 7, 32, 149, 515}) {
      Workbench expected(*cpu);
      Workbench actual(*gpu_);
      run(expected, width);
      run(actual, width);
      const auto wanted = expected.results();
      const auto got = actual.results();
      for (std::size_t k = 0; k < wanted.size(); ++k) {
        float largest = 1;
        for (float value : wanted[k]) largest = std::max(largest, std::abs(value));
        for (std::size_t i = 0; i < wanted[k].size(); ++i)
          ASSERT_NEAR(got[k][i], wanted[k][i], (tf32() ? 3e-3 : 1e-4) * largest)
              << "buffer " << k << ", width " << width;
      }
    }
  }

 private:
  static bool emulated() { return GetParam() == "emulated"; }
  static bool tf32() { return GetParam() == "cuda_tf32"; }  // whose factors have 11 bits

  std::unique_ptr<Backend> gpu_;
};

TEST_P(GpuKernels, DenseProducts) {
  expect_same([](Workbench& on, Index width) {
    for (int variant = 0; variant < 32; ++variant) {
      const auto has = [&](int bit) { return (variant >> bit & 1) != 0; };
      const Index depth = has(4) ? 0 : 9;
      const Operand a = has(0) ? transpose(on.dense(depth, 5)) : on.dense(5, depth);
      const Operand b = has(1) ? transpose(on.dense(width, depth)) : on.dense(depth, width);
      on.backend.gemm({a, b, on.dense(5, width), has(2) ? Write::add : Write::replace, 0.5F,
                       has(3) ? on.dense(1, width).data : nullptr});
    }
  });
}

TEST_P(GpuKernels, RowsAndColumns) {
  expect_same([](Workbench& on, Index width) {
    const View z = on.dense(37, width);
    const float* direction = on.dense(1, width).data;
    float* length = on.dense(37, 1).data;
    on.backend.zero(z.slice(3, 1));
    on.backend.add_column_sums(z, on.dense(1, width).data);
    on.backend.unit_rows({z, direction, on.dense(37, 1).data, length});
    on.backend.unit_rows_backward(
        {z, direction, length, on.dense(37, 1).data, on.dense(37, width), on.dense(1, width).data});
    const View logits = on.dense(37, width, 300);
    on.backend.softmax_rows(logits, on.dense(37, 1).data);
  });
}

TEST_P(GpuKernels, SparseProductsAndHops) {
  expect_same([](Workbench& on, Index width) {
    const SparseSlots a = on.sparse(23, 23);
    const View in = on.dense(23, width);
    const View base = on.dense(23, width);
    const View mix = on.dense(3, width);
    for (Write write : {Write::replace, Write::add})
      on.backend.sparse_product({a, in, on.dense(23, width), write});
    on.backend.hop({a, in, mix.row(1), mix.row(0), base, on.dense(23, width)});
    const View d_base = on.dense(23, width);
    const View d_mix = on.dense(3, width);
    on.backend.hop_backward(
        {a, in, true, mix.row(0), base, on.dense(23, width), d_base, d_mix.row(0)});
    on.backend.hop_backward({a, in, false, mix.row(2), base, {}, d_base, d_mix.row(2)});
    on.backend.sampled_product(on.sparse(23, 23, 300), in, base);
  });
}

TEST_P(GpuKernels, SelectAndNormalise) {
  expect_same([](Workbench& on, Index width) {
    const Csr full = Csr::from_cells(300, 300, [] {
      Array<Pair> cells;
      for (Id i = 0; i < 300; ++i) cells.push_back({i, i});
      for (Id i = 1; i < 300; ++i) cells.insert(cells.end(), {{0, i}, {i, 0}});
      return cells;
    }());
    Array<Id> items;
    for (const auto [a, b] : full.cells()) items.push_back(a == b ? 2 : (a + b) % 2);
    const SparseSlots kept{300, on.keep(Array<Index>(300)), on.keep(Array<Index>(300)),
                           on.keep(full.columns), on.keep(full.values)};
    on.backend.select({on.keep(full.offsets), on.keep(full.columns), on.keep(items),
                       on.keep(Array{0.0F, 2.0F, 1.0F}), kept});
    on.backend.normalise_symmetric(kept);
    const View in = on.dense(300, width);
    on.backend.sparse_product({kept, in, on.dense(300, width)});
  });
}

TEST_P(GpuKernels, Pairs) {
  expect_same([](Workbench& on, Index width) {
    const PairList pairs = on.pairs(101, 7);
    const View a = on.dense(7, width);
    const View b = on.dense(7, width);
    const View weights = on.dense(2, 101);
    on.backend.pair_dots(pairs, a, b, on.dense(1, 101).data);
    for (End end : {End::first, End::second, End::both})
      on.backend.add_pair_rows(pairs, end, weights.data, a, on.dense(7, width));
    on.backend.add_pair_values(pairs, weights.row(0), weights.row(1), on.dense(1, 7));
  });
}

TEST_P(GpuKernels, ScatterAndSteps) {
  expect_same([](Workbench& on, Index width) {
    const View value = on.dense(400, width);
    const View gradient = on.dense(400, width);
    const View squares = on.dense(400, width, 0.1F);
    const UsedRows used{on.keep(Array<Id>(400)), on.keep(Array<Id>(401)), on.keep(Array<Id>(1))};
    Id* last_use = on.ids(400, 5);
    for (std::int32_t step : {50, 90}) {
      const SparseSlots a = on.sparse(11, 400, 200);
      const View from = on.dense(11, width);
      on.backend.step([&] {
        on.backend.scatter({a, from, gradient, used});
        on.backend.step_rows(
            {value, gradient.data, squares.data, last_use, used, step, 0.1F, 0.01F, 0.99F, 0.5F});
      });
    }
    const View all = on.dense(5, width, 0.1F);
    on.backend.adam({width, all.row(0), all.row(1), all.row(2), all.row(3), all.row(4), 0.1F, 0.01F,
                     0.9F, 0.25F});
  });
}

TEST_P(GpuKernels, FunctorsDrawAndSumAlike) {
  expect_same([](Workbench& on, Index width) {
    const View z = on.dense(301, width);
    const Dropout dropout{{3, 4, 5}, 0.5F, z.size(), z.data, z.data};
    on.backend.for_items(dropout.items(), dropout);
    on.backend.for_cells(z, Sigmoid{-1, z});
    on.backend.for_cells(z, SumSquares{z}, {on.dense(1, 1).data});
  });
}

TEST_P(GpuKernels, FunctorsThatTakeAWarp) {
  expect_same([](Workbench& on, Index width) {
    const View z = on.dense(9, width);
    on.backend.for_items(z.rows, ScaleRows{on.dense(9, 1).data, z});
    Id* least = on.ids(9, 1);
    on.backend.for_items(z.rows, LeastInRow{z, least});
    const View picked = on.dense(9, 2);
    on.backend.for_cells(picked, GatherRows{on.dense(width, 2), least, picked});
    on.backend.for_items(
        4,
        SharedNegativesBackward{on.keep(Array<Id>{7, 0, 3, 4}), on.dense(1, 1).data, z,
                                on.dense(4, width), on.dense(1, 4).data, on.dense(9, width),
                                on.dense(9, 1).data},
        {nullptr, on.dense(1, 1).data});
  });
}

INSTANTIATE_TEST_SUITE_P(Devices, GpuKernels, testing::Values("emulated", "cuda", "cuda_tf32"),
                         [](const auto& device) { return device.param; });

}  // namespace
}  // namespace graphkeel

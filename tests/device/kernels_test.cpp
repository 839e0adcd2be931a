// Each kernel against a plain loop, on every instruction set that this machine has.
#include "device/cpu/simd.hpp"  // first: it tells Highway which instruction sets are built

#include <hwy/targets.h>

#include <cmath>

#include "core/csr.hpp"
#include "core/matrix.hpp"
#include "device/backend.hpp"
#include "device/functors/dropout_item.hpp"
#include "graph/names.hpp"
#include "learn/nn/propagation.hpp"
#include "support/helpers.hpp"

namespace graphkeel {
namespace {

const Index kWidths[] = {1, 7, 16, 37, 128, 149};

class Kernels : public testing::TestWithParam<std::int64_t> {
 protected:
  void SetUp() override {
    hwy::SetSupportedTargetsForTest(GetParam());
    cpu = make_cpu_backend(Context(2));
  }
  void TearDown() override { hwy::SetSupportedTargetsForTest(0); }

  Matrix dense(Index rows, Index cols) {
    Matrix matrix(rows, cols);
    for (Index i = 0; i < rows * cols; ++i) matrix.row(0)[i] = 2 * to_unit(random.word()) - 1;
    return matrix;
  }

  /// Rows of 0 to 11 entries.
  Csr sparse(Index rows, Index cols) {
    Csr matrix;
    matrix.cols = cols;
    for (Index i = 0; i < rows; ++i) {
      for (Index k = random.below(12); k > 0; --k)
        matrix.add(static_cast<Id>(random.below(cols)), to_unit(random.word()) + 0.1F);
      matrix.end_row();
    }
    return matrix;
  }

  /// A third of them are skipped.
  Array<Pair> pairs(Index count, Index rows) {
    Array<Pair> drawn(count);
    for (Pair& pair : drawn) {
      pair = {random.below(3) == 0 ? kNone : static_cast<Id>(random.below(rows)),
              static_cast<Id>(random.below(rows))};
    }
    return drawn;
  }

  Random random{1, "kernels"};
  std::unique_ptr<Backend> cpu;
};

template <class Expected>
void expect_each(ConstView actual, const Expected& expected) {
  for (Index i = 0; i < actual.rows; ++i) {
    for (Index j = 0; j < actual.cols; ++j) {
      const double wanted = expected(i, j);
      if (std::abs(actual(i, j) - wanted) <= 2e-4 * (1 + std::abs(wanted))) continue;
      FAIL() << actual(i, j) << " for " << wanted << " at " << i << ", " << j << " of "
             << actual.rows << " x " << actual.cols;
    }
  }
}

template <class Term>
double sum_over(Index count, const Term& term) {
  double sum = 0;
  for (Index k = 0; k < count; ++k) sum += term(k);
  return sum;
}

double product_at(const Csr& a, ConstView b, Index i, Index j) {
  return sum_over(a.count(i), [&](Index k) { return a.row_values(i)[k] * b(a.row(i)[k], j); });
}

TEST_P(Kernels, Gemm) {
  const Index shapes[][3] = {{1, 1, 1},     {11, 7, 0}, {203, 37, 5},   {5, 261, 3}, {13, 33, 300},
                             {7, 19, 1100}, {9, 64, 0}, {21, 330, 301}, {800, 70, 9}};
  for (const auto& shape : shapes) {
    const Index depth = shape[2];
    for (int variant = 0; variant < 16; ++variant) {
      const bool flip_a = (variant & 1) != 0;
      const bool flip_b = (variant & 2) != 0;
      const bool add = (variant & 4) != 0;
      const bool rectified = (variant & 8) != 0;
      Matrix a = flip_a ? dense(depth, shape[0]) : dense(shape[0], depth);
      if (rectified) cpu->for_cells(a, Relu{0, a});
      const Matrix b = flip_b ? dense(shape[1], depth) : dense(depth, shape[1]);
      const Matrix bias = dense(1, shape[1]);
      const Matrix before = dense(shape[0], shape[1]);
      Matrix out(before.view());
      cpu->gemm({flip_a ? transpose(a) : a.view(), flip_b ? transpose(b) : b.view(), out,
                 add ? Write::add : Write::replace, 0.5F, bias.row(0), rectified});
      expect_each(out, [&](Index i, Index j) {
        const double dot = sum_over(depth, [&](Index k) {
          return (flip_a ? a(k, i) : a(i, k)) * (flip_b ? b(j, k) : b(k, j));
        });
        return (add ? before(i, j) : 0) + 0.5 * dot + bias(0, j);
      });
    }
  }
}

TEST_P(Kernels, GemmInTallTiles) {
  const Matrix a = dense(200, 513);
  const Matrix b = dense(513, 1025);
  Matrix out(200, 1025);
  cpu->gemm({a.view(), b.view(), out});
  for (Index i = 0; i < out.rows(); ++i) {
    for (Index j = i % 64; j < out.cols(); j += 64)
      ASSERT_NEAR(out(i, j), sum_over(513, [&](Index k) { return a(i, k) * b(k, j); }), 1e-3);
  }
}

TEST_P(Kernels, SparseProduct) {
  for (Index width : kWidths) {
    const Index tall = width == 149 ? kCachedFloats / 100 : 31;  // large enough to be prefetched
    const Csr a = sparse(67, tall);
    const Matrix b = dense(tall, width);
    Matrix out = dense(67, width);
    cpu->sparse_product({a.view(), b, out});
    cpu->sparse_product({a.view(), b, out, Write::add});
    expect_each(out, [&](Index i, Index j) { return 2 * product_at(a, b, i, j); });
  }
}

TEST_P(Kernels, ScatterAndSampledProduct) {
  for (Index width : {1, 7, 149, 530}) {
    Csr a = sparse(19, 31);
    const Matrix from = dense(19, width);
    Matrix to(31, width);
    cpu->scatter({a.view(), from, to});
    const Csr turned = a.transposed();
    expect_each(to, [&](Index i, Index j) { return product_at(turned, from, i, j); });
    Matrix back(19, width);
    cpu->sparse_product({a.view(), to, back});
    expect_each(back, [&](Index i, Index j) { return product_at(a, to, i, j); });

    cpu->sampled_product(
        {19, a.offsets.data(), a.offsets.data() + 1, a.columns.data(), a.values.data()}, from, to);
    const Array<Pair> cells = a.cells();
    expect_each({a.values.data(), a.size(), 1}, [&](Index at, Index) {
      return sum_over(width,
                      [&](Index j) { return from(cells[at].first, j) * to(cells[at].second, j); });
    });
  }
}

TEST_P(Kernels, HopForwardAndBackward) {
  constexpr Index kRows = 131;
  for (Index width : kWidths) {
    const Csr a = sparse(kRows, kRows);
    const Matrix in = dense(kRows, width);
    const Matrix base = dense(kRows, width);
    const Matrix mix = dense(3, width);
    Matrix out(kRows, width);
    cpu->hop({a.view(), in, mix.row(1), mix.row(0), base, out});
    expect_each(out, [&](Index i, Index j) {
      return mix(1, j) * product_at(a, in, i, j) + mix(0, j) * base(i, j);
    });

    Matrix d_base = dense(kRows, width);
    Matrix d_mix(3, width);
    cpu->hop_backward({a.view(), in, true, mix.row(0), base, out, d_base, d_mix.row(0)});
    cpu->hop_backward({a.view(), out, false, mix.row(2), base, {}, d_base, d_mix.row(2)});
    expect_each(out, [&](Index i, Index j) { return product_at(a, in, i, j); });
    const auto g = [&](Index hop, Index i, Index j) {
      return hop == 0 ? in(i, j) : product_at(a, hop == 1 ? in : out, i, j);
    };
    expect_each(d_base, [&](Index i, Index j) {
      return sum_over(3, [&](Index hop) { return mix(hop, j) * g(hop, i, j); });
    });
    expect_each(d_mix, [&](Index hop, Index j) {
      return sum_over(kRows, [&](Index i) { return g(hop, i, j) * base(i, j); });
    });
  }
}

TEST_P(Kernels, SelectAndNormalise) {
  constexpr Index kRows = 97;
  const Csr pattern = sparse(kRows, kRows);
  Array<Id> items(pattern.size());
  for (Id& item : items) item = static_cast<Id>(random.below(3));
  const float item_values[] = {0, 2, 3};
  Array<Index> begin(kRows);
  Array<Index> end(kRows);
  Csr kept = pattern;
  const SparseSlots slots{kRows, begin.data(), end.data(), kept.columns.data(), kept.values.data()};
  cpu->select({pattern.offsets.data(), pattern.columns.data(), items.data(), item_values, slots});
  Csr expected = pattern;
  for (Index at = 0; at < pattern.size(); ++at) expected.values[at] = item_values[items[at]];
  const Matrix b = dense(kRows, 3);
  Matrix out(kRows, 3);
  cpu->sparse_product({slots, b, out});
  expect_each(out, [&](Index i, Index j) { return product_at(expected, b, i, j); });
  EXPECT_EQ(sum_over(kRows, [&](Index i) { return end[i] - begin[i]; }),
            pattern.size() - std::ranges::count(items, 0));

  Csr path = Csr::from_cells(2, 2, Array<Pair>{{0, 0}, {0, 1}, {1, 0}}, Array<float>{5, 4, 4});
  cpu->normalise_symmetric(
      {2, path.offsets.data(), path.offsets.data() + 1, path.columns.data(), path.values.data()});
  EXPECT_THAT(path.values, testing::Pointwise(testing::FloatEq(), {5.0F / 9, 4.0F / 6, 4.0F / 6}));
}

TEST_P(Kernels, Pairs) {
  constexpr Index kRows = 23;
  for (Index width : kWidths) {
    const Array<Pair> drawn = pairs(width < 16 ? 4500 : 300, kRows);
    const PairList list{drawn.data(), std::ssize(drawn)};
    const Matrix a = dense(kRows, width);
    const Matrix b = dense(kRows, width);
    Matrix dots(1, list.count);
    cpu->pair_dots(list, a.view(), b.view(), dots.row(0));
    expect_each(dots, [&](Index, Index p) {
      return drawn[p].first == kNone ? 0 : sum_over(width, [&](Index j) {
        return a(drawn[p].first, j) * b(drawn[p].second, j);
      });
    });

    const Matrix weights = dense(2, list.count);
    for (End end : {End::first, End::second, End::both}) {
      Matrix actual(b.view());
      Matrix expected(b.view());
      cpu->add_pair_rows(list, end, weights.row(0), a.view(), actual);
      for (Index p = 0; p < list.count; ++p) {
        for (Index j = 0; j < width && drawn[p].first != kNone; ++j) {
          if (end != End::second)
            expected(drawn[p].first, j) += weights(0, p) * a(drawn[p].second, j);
          if (end != End::first)
            expected(drawn[p].second, j) += weights(0, p) * a(drawn[p].first, j);
        }
      }
      expect_each(actual, expected);
    }
    Matrix sums(1, kRows);
    cpu->add_pair_values(list, weights.row(0), weights.row(1), sums);
    expect_each(sums, [&](Index, Index i) {
      return sum_over(list.count, [&](Index p) {
        if (drawn[p].first == kNone) return 0.0F;
        return (drawn[p].first == i ? weights(0, p) : 0) +
               (drawn[p].second == i ? weights(1, p) : 0);
      });
    });
  }
}

TEST_P(Kernels, ManyThreadsAddInTheOrderOfOne) {
  constexpr Index kRows = 700;
  const Array<Pair> drawn = pairs(9000, kRows);
  const PairList list{drawn.data(), std::ssize(drawn)};
  const Matrix weights = dense(2, list.count);
  const Matrix from = dense(kRows, 37);
  const Csr entries = sparse(kRows, kRows);
  const auto sums = [&](int threads) {
    const auto backend = make_cpu_backend(Context(threads));
    Matrix to(2 * kRows + 19, 37);
    backend->add_pair_rows(list, End::both, weights.row(0), from.view(), to.view().slice(0, kRows));
    backend->scatter({entries.view(), from, to.view().slice(kRows, kRows)});
    backend->add_pair_values(list, weights.row(0), weights.row(1), {to.row(2 * kRows), 1, kRows});
    return Array(to.row(0), to.row(0) + to.view().size());
  };
  EXPECT_EQ(sums(1), sums(12));
}

TEST_P(Kernels, RoundedRowsAreThoseToTheNearestBfloat16) {
  constexpr Index kRows = 41;
  EXPECT_EQ(cpu->rounded_kernels(40), nullptr);
  for (Index width : {32, 96, 160}) {
    const Array<Pair> drawn = pairs(300, kRows);
    const PairList list{drawn.data(), std::ssize(drawn)};
    const Matrix a = dense(kRows, width);
    Matrix nearest(a.view());
    for (float& value : std::span(nearest.row(0), kRows * width)) {
      int exponent = 0;
      const float mantissa = std::frexp(value, &exponent);
      value = std::ldexp(std::round(256 * mantissa) / 256, exponent);
    }
    Array<std::uint32_t> room(kRows * width / 2);
    const GatheredRows rounded = with_rounded_copy(*cpu, a, room.data());
    const Matrix weights = dense(1, list.count);
    const auto results = [&](GatheredRows rows) {
      std::pair both(Matrix(1, list.count), Matrix(kRows, width));
      cpu->pair_dots(list, rows, rows, both.first.row(0));
      cpu->add_pair_rows(list, End::both, weights.row(0), rows, both.second);
      return both;
    };
    expect_each(results(rounded).first, results(nearest.view()).first);
    expect_each(results(rounded).second, results(nearest.view()).second);
  }
}

TEST_P(Kernels, RoundedPropagationFollowsTheExactOne) {
  constexpr Index kRows = 41;
  const auto expect_close = [](ConstView actual, ConstView exact) {
    const auto squares = [&](float share) {
      return sum_over(exact.size(),
                      [&](Index k) { return std::pow(exact.data[k] - share * actual.data[k], 2); });
    };
    EXPECT_LT(std::sqrt(squares(1) / squares(0)), 0.005);
  };
  const Csr a = sparse(kRows, kRows);
  for (const auto [hops, width] : {Pair{1, 32}, Pair{2, 160}, Pair{4, 96}}) {
    const Matrix mix = dense(hops + 1, width);
    const Matrix h = dense(kRows, width);
    Matrix d_z = dense(kRows, width);
    Array<std::uint32_t> room(5 * kRows * width / 2);
    const RoundedPropagation rounded{a.view(), mix, with_rounded_copy(*cpu, h, room.data()).rounded,
                                     &room[kRows * width / 2]};
    Matrix z(kRows, width);
    Matrix d_mix(hops + 1, width);
    Matrix d_h(d_z.view());
    cpu->rounded_kernels(width)->propagate(rounded, z);
    cpu->rounded_kernels(width)->propagate_backward(rounded, d_h, d_mix, d_h);

    Matrix exact(kRows, width);
    Matrix exact_mix(hops + 1, width);
    Matrix spare(kRows, width);
    propagate(*cpu, a.view(), mix, h, exact, spare);
    expect_close(z, exact);
    propagate_backward(*cpu, a.view(), mix, h, d_z, spare, exact_mix, exact);
    expect_close(d_h, exact);
    expect_close(d_mix, exact_mix);
  }
}

TEST_P(Kernels, DropHalfHidesTheSameCellsBothWays) {
  Matrix table(60, 100);
  std::fill_n(table.row(0), 6000, 1.0F);
  const Array<Id> rows = all_ids(60, 10);
  Matrix out(50, 100);
  cpu->for_cells(out, DropHalf{false, CounterRng{3, 4, 5}, rows.data(), table, out});
  const std::vector values(out.row(0), out.row(0) + 5000);
  EXPECT_THAT(values, testing::Each(testing::AnyOf(0, 2)));
  EXPECT_NEAR(std::ranges::count(values, 2), 2500, 120);
  cpu->for_cells(out, DropHalf{true, CounterRng{3, 4, 5}, rows.data(), table, out});
  expect_each(table, [&](Index i, Index j) { return i < 10 ? 1 : 1 + 2 * out(i - 10, j); });
}

TEST_P(Kernels, SoftmaxAndColumnSums) {
  for (Index width : kWidths) {
    Matrix logits = dense(3, width);
    logits(1, 0) = 300;  // would overflow without the shift
    Matrix shares(logits.view());
    Matrix log_sums(3, 1);
    cpu->softmax_rows(shares, log_sums.row(0));
    const auto total = [&](Index i) {
      return sum_over(width, [&](Index j) { return std::exp(double{logits(i, j)}); });
    };
    expect_each(shares,
                [&](Index i, Index j) { return std::exp(double{logits(i, j)}) / total(i); });
    expect_each(log_sums, [&](Index i, Index) { return std::log(total(i)); });

    const Matrix tall = dense(1030, width);
    Matrix sums(1, width);
    cpu->add_column_sums(tall, sums.row(0));
    expect_each(
        sums, [&](Index, Index j) { return sum_over(1030, [&](Index i) { return tall(i, j); }); });
  }
}

TEST_P(Kernels, UnitRowsForwardAndBackward) {
  constexpr Index kRows = 5;
  for (Index width : kWidths) {
    Matrix z = dense(kRows, width);
    std::fill_n(z.row(2), width, 0.0F);
    const Matrix direction = dense(1, width);
    const auto dot = [&](const float* a, const float* b) {
      return sum_over(width, [&](Index j) { return a[j] * b[j]; });
    };
    const auto shrink = [&](Index i) {
      return i == 2 ? 0 : 1 / std::sqrt(dot(z.row(i), z.row(i)));
    };
    Matrix unit(z.view());
    Matrix projection(kRows, 1);
    Matrix length(kRows, 1);
    cpu->unit_rows({unit, direction.row(0), projection.row(0), length.row(0)});
    expect_each(unit, [&](Index i, Index j) { return z(i, j) * shrink(i); });
    expect_each(projection, [&](Index i, Index) { return dot(z.row(i), direction.row(0)); });

    const Matrix d_unit = dense(kRows, width);
    const Matrix d_projection = dense(kRows, 1);
    Matrix d_z(d_unit.view());
    Matrix d_direction(1, width);
    cpu->unit_rows_backward(
        {unit, direction.row(0), length.row(0), d_projection.row(0), d_z, d_direction.row(0)});
    expect_each(d_z, [&](Index i, Index j) {
      return (d_unit(i, j) - unit(i, j) * dot(unit.row(i), d_unit.row(i))) * shrink(i) +
             d_projection(i, 0) * direction(0, j);
    });
    expect_each(d_direction, [&](Index, Index j) {
      return sum_over(kRows, [&](Index i) { return d_projection(i, 0) * z(i, j); });
    });
  }
}

TEST_P(Kernels, Adam) {
  for (Index width : kWidths) {
    Matrix before = dense(5, width);  // value, gradient, both moments, average
    for (Index j = 0; j < width; ++j) before(3, j) = std::abs(before(3, j));
    Matrix after(before.view());
    cpu->adam({width, after.row(0), after.row(1), after.row(2), after.row(3), after.row(4), 0.1F,
               0.01F, 0.9F, 0.25F});
    expect_each(after, [&](Index row, Index j) {
      const double m = 0.9 * before(2, j) + 0.1 * before(1, j);
      const double v = 0.999 * before(3, j) + 0.001 * before(1, j) * before(1, j);
      const double value = 0.9 * before(0, j) - 0.1 * m / (std::sqrt(v) + 0.01);
      return Array{value, 0.0, m, v, 0.75 * before(4, j) + 0.25 * value}[row];
    });
  }
}

TEST_P(Kernels, DropoutHidesItsShareAndKeepsTheMean) {
  Array<float> values(20003, 1);
  const Dropout dropout{{3, 4, 5}, 0.75F, std::ssize(values), values.data(), values.data()};
  cpu->for_items(dropout.items(), dropout);
  EXPECT_THAT(values, testing::Each(testing::AnyOf(0, 4)));
  EXPECT_NEAR(std::ranges::count(values, 4), 5000, 200);
}

INSTANTIATE_TEST_SUITE_P(EachInstructionSet, Kernels,
                         testing::ValuesIn(hwy::SupportedAndGeneratedTargets()),
                         [](const auto& target) { return hwy::TargetName(target.param); });

}  // namespace
}  // namespace graphkeel

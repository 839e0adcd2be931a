// Kernels that work along dense rows.
#include <cmath>

#include "device/cpu/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "device/cpu/simd_rows.cpp"
#include <hwy/foreach_target.h>
#include <hwy/highway.h>

#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace graphkeel::HWY_NAMESPACE {
namespace {
namespace hn = hwy::HWY_NAMESPACE;

constexpr hn::ScalableTag<float> kWide;
constexpr hn::CappedTag<float, 1> kSingle;
constexpr auto kLanes = static_cast<Index>(hn::MaxLanes(kWide));

/// Calls body(tag, position) with whole vectors, then with single values.
template <class Body>
HWY_INLINE void along(Index count, const Body& body) {
  Index j = 0;
  for (; j + kLanes <= count; j += kLanes) body(kWide, j);
  for (; j < count; ++j) body(kSingle, j);
}

HWY_INLINE float dot(const float* a, const float* b, Index count) {
  hn::Vec<decltype(kWide)> sums[4];
  for (auto& sum : sums) sum = hn::Zero(kWide);
  Index j = 0;
  for (; j + 4 * kLanes <= count; j += 4 * kLanes) {
    for (Index v = 0; v < 4; ++v) {
      const Index at = j + v * kLanes;
      sums[v] = hn::MulAdd(hn::LoadU(kWide, a + at), hn::LoadU(kWide, b + at), sums[v]);
    }
  }
  float total = hn::GetLane(hn::SumOfLanes(kWide, (sums[0] + sums[1]) + (sums[2] + sums[3])));
  for (; j < count; ++j) total += a[j] * b[j];
  return total;
}

HWY_INLINE void scale(float* row, Index count, float factor) {
  along(count, [=](auto d, Index j) HWY_ATTR {
    hn::StoreU(hn::LoadU(d, row + j) * hn::Set(d, factor), d, row + j);
  });
}

void pair_dots(const Pair* pairs, ConstView a, ConstView b, float* dots, Range range) {
  for_live_pairs(pairs, a, b, dots, range,
                 [=](const float* x, const float* y) HWY_ATTR { return dot(x, y, a.cols); });
}

void sampled_product(const SparseSlots& cells, ConstView a, ConstView b, Range rows) {
  const bool prefetch = b.size() > 16 * kCachedFloats;
  for (Index i = rows.begin; i < rows.end; ++i) {
    for (Index at = cells.begin[i]; at < cells.end[i]; ++at) {
      if (prefetch && at + 2 < cells.end[i]) prefetch_row(b, cells.columns[at + 2]);
      cells.values[at] = dot(a.row(i), b.row(cells.columns[at]), a.cols);
    }
  }
}

void column_sums(ConstView matrix, Range rows, float* sums) {
  for (Index i = rows.begin; i < rows.end; ++i) {
    const float* row = matrix.row(i);
    along(matrix.cols, [=](auto d, Index j) HWY_ATTR {
      hn::StoreU(hn::LoadU(d, sums + j) + hn::LoadU(d, row + j), d, sums + j);
    });
  }
}

HWY_INLINE float largest(const float* row, Index count) {
  auto tops = hn::Set(kWide, row[0]);
  Index j = 0;
  for (; j + kLanes <= count; j += kLanes) tops = hn::Max(tops, hn::LoadU(kWide, row + j));
  float top = hn::GetLane(hn::MaxOfLanes(kWide, tops));
  for (; j < count; ++j) top = row[j] > top ? row[j] : top;
  return top;
}

void softmax(View logits, float* log_sums, Range rows) {
  constexpr float kFloor = -40;  // keeps later products clear of denormal numbers
  for (Index i = rows.begin; i < rows.end; ++i) {
    float* row = logits.row(i);
    const float top = largest(row, logits.cols);
    auto sums = hn::Zero(kWide);
    Index j = 0;
    for (; j + kLanes <= logits.cols; j += kLanes) {
      const auto below = hn::LoadU(kWide, row + j) - hn::Set(kWide, top);
      const auto power = hn::Exp(kWide, hn::Max(below, hn::Set(kWide, kFloor)));
      hn::StoreU(power, kWide, row + j);
      sums = sums + power;
    }
    float sum = hn::GetLane(hn::SumOfLanes(kWide, sums));
    for (; j < logits.cols; ++j) {
      row[j] = expf(row[j] - top < kFloor ? kFloor : row[j] - top);
      sum += row[j];
    }
    scale(row, logits.cols, 1 / sum);
    if (log_sums != nullptr) log_sums[i] = top + logf(sum);
  }
}

HWY_INLINE float inverse(float length) { return length > 1e-12F ? 1 / length : 0; }

void unit(const UnitRows& u, Range rows) {
  for (Index i = rows.begin; i < rows.end; ++i) {
    float* row = u.z.row(i);
    if (u.direction != nullptr) u.projection[i] = dot(row, u.direction, u.z.cols);
    const float length = sqrtf(dot(row, row, u.z.cols));
    if (u.length != nullptr) u.length[i] = length;
    scale(row, u.z.cols, inverse(length));
  }
}

void unit_backward(const UnitRowsBackward& u, Range rows, float* d_direction) {
  const float* direction = u.direction;
  for (Index i = rows.begin; i < rows.end; ++i) {
    const float* row = u.unit.row(i);
    float* gradient = u.gradient.row(i);
    // dz = (du - u <u, du>) / |z| + dp direction
    const float radial = dot(row, gradient, u.unit.cols);
    const float factor = inverse(u.length[i]);
    const float dp = u.d_projection[i];
    const float pull = dp * u.length[i];
    along(u.unit.cols, [=](auto d, Index j) HWY_ATTR {
      const auto value = hn::LoadU(d, row + j);
      const auto across = hn::NegMulAdd(value, hn::Set(d, radial), hn::LoadU(d, gradient + j));
      const auto direct = hn::Set(d, dp) * hn::LoadU(d, direction + j);
      hn::StoreU(hn::MulAdd(across, hn::Set(d, factor), direct), d, gradient + j);
      const auto before = hn::LoadU(d, d_direction + j);
      hn::StoreU(hn::MulAdd(value, hn::Set(d, pull), before), d, d_direction + j);
    });
  }
}

void adam(const AdamStep& step, Range values) {
  const AdamStep s = step;
  along(values.end - values.begin, [&](auto d, Index offset) HWY_ATTR {
    const Index j = values.begin + offset;
    const auto g = hn::LoadU(d, s.gradient + j);
    auto m = hn::LoadU(d, s.moment1 + j);
    auto v = hn::LoadU(d, s.moment2 + j);
    m = hn::MulAdd(hn::Set(d, 1 - AdamStep::kBeta1), g - m, m);
    m = hn::IfThenZeroElse(hn::Abs(m) < hn::Set(d, 1e-30F), m);  // never denormal
    v = hn::MulAdd(hn::Set(d, 1 - AdamStep::kBeta2), hn::MulSub(g, g, v), v);
    const auto move = m / (hn::Sqrt(v) + hn::Set(d, s.epsilon));
    const auto kept = hn::LoadU(d, s.value + j) * hn::Set(d, s.keep);
    const auto value = hn::NegMulAdd(hn::Set(d, s.rate), move, kept);
    if (s.average != nullptr) {
      const auto average = hn::LoadU(d, s.average + j);
      hn::StoreU(hn::MulAdd(hn::Set(d, s.blend), value - average, average), d, s.average + j);
    }
    hn::StoreU(value, d, s.value + j);
    hn::StoreU(m, d, s.moment1 + j);
    hn::StoreU(v, d, s.moment2 + j);
    hn::StoreU(hn::Zero(d), d, s.gradient + j);
  });
}

void step_rows(const RowStep& step, Range listed) {
  const RowStep s = step;
  const Index width = s.value.cols;
  const float log_keep = logf(s.keep);
  for (Index k = listed.begin; k < listed.end; ++k) {
    const Index next = s.used.list[k + 2 < listed.end ? k + 2 : k] * width;
    const Id row = s.used.list[k];
    const float fading = log_keep * static_cast<float>(s.step - s.last_use[row]);
    const float keep = fading == 0 ? 1 : expf(fading < -20 ? -20 : fading);
    s.last_use[row] = s.step;
    s.used.flags[row] = 0;
    along(width, [&](auto d, Index column) HWY_ATTR {
      const Index j = row * width + column;
      // A line at a time, so that the fetches overlap the arithmetic.
      __builtin_prefetch(s.squares + next + column, 1);
      __builtin_prefetch(s.gradient + next + column, 1);
      __builtin_prefetch(s.value.data + next + column, 1);
      const auto g = hn::LoadU(d, s.gradient + j);
      const auto kept = hn::Set(d, keep) * hn::LoadU(d, s.squares + j);
      const auto squares = hn::MulAdd(hn::Set(d, s.gain) * g, g, kept);
      const auto move = g / (hn::Sqrt(squares) + hn::Set(d, s.epsilon));
      const auto value = hn::NegMulAdd(hn::Set(d, s.rate), move, hn::LoadU(d, s.value.data + j));
      hn::StoreU(value, d, s.value.data + j);
      hn::StoreU(squares, d, s.squares + j);
      hn::StoreU(hn::Zero(d), d, s.gradient + j);
    });
  }
}

void column_maxima(ConstView matrix, float* maxima) {
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index j = 0; j < matrix.cols; j += kLanes) {
      const auto value = hn::LoadU(kWide, matrix.row(i) + j);
      const auto most = hn::LoadU(kWide, maxima + j);
      hn::StoreU(hn::IfThenElse(value > most, value, most), kWide, maxima + j);
    }
  }
}

/// The columns are kept sorted side by side, by insertion without branches.
void sums_of_largest(ConstView matrix, float* sums) {
  const auto none = hn::Set(kWide, -INFINITY);
  for (Index first = 0; first < matrix.cols; first += kLanes) {
    hn::Vec<decltype(kWide)> best[kLargestSummed];
    for (auto& kept : best) kept = none;
    for (Index i = 0; i < matrix.rows; ++i) {
      auto next = hn::LoadU(kWide, matrix.row(i) + first);
#pragma GCC unroll 10
      for (auto& kept : best) {
        const auto lower = hn::Min(kept, next);
        kept = hn::Max(kept, next);
        next = lower;
      }
    }
    auto sum = hn::Zero(kWide);
    for (const auto& kept : best) sum = sum + hn::IfThenElseZero(kept > none, kept);
    HWY_ALIGN float own[kLanes];
    hn::Store(sum, kWide, own);
    for (Index k = 0; k < HWY_MIN(kLanes, matrix.cols - first); ++k) sums[first + k] = own[k];
  }
}

std::uint64_t next_above(std::span<const float> scores, float floor, Index& first) {
  const auto above = [&](Index k) HWY_ATTR {
    return hn::LoadU(kWide, scores.data() + k) > hn::Set(kWide, floor);
  };
  Index start = first;
  for (; start + kScoreGroup <= std::ssize(scores); start += kScoreGroup) {
    auto any = above(start);
#pragma GCC unroll 16
    for (Index k = kLanes; k < kScoreGroup; k += kLanes) any = hn::Or(any, above(start + k));
    if (!hn::AllFalse(kWide, any)) break;
  }
  first = start;
  const Index count = HWY_MIN(kScoreGroup, std::ssize(scores) - start);
  std::uint64_t bits = 0;
  Index k = 0;
  for (; k + kLanes <= count; k += kLanes) {
    std::uint8_t own[8] = {};
    hn::StoreMaskBits(kWide, above(start + k), own);
    bits |= (own[0] | std::uint64_t{own[1]} << 8) << k;
  }
  for (; k < count; ++k) bits |= std::uint64_t{scores[start + k] > floor} << k;
  return bits;
}

RowKernels row_kernels() {
  return {pair_dots, sampled_product, column_sums,   softmax,         unit,      unit_backward,
          adam,      step_rows,       column_maxima, sums_of_largest, next_above};
}

}  // namespace
}  // namespace graphkeel::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace graphkeel {
HWY_EXPORT(row_kernels);
RowKernels best_row_kernels() { return HWY_DYNAMIC_DISPATCH(row_kernels)(); }
}  // namespace graphkeel
#endif

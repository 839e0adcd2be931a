// The small types that host and device code share.
#pragma once

#include <compare>
#include <cstdint>

#ifdef __CUDACC__
#define GK_HOST_DEVICE __host__ __device__
#else
#define GK_HOST_DEVICE
#endif

namespace graphkeel {

using Index = std::int64_t;  // sizes and offsets
using Id = std::int32_t;     // the row of a node, attribute or label

constexpr Id kNone = -1;

/// Two nodes, a node and an attribute, or a node and a label.
struct Pair {
  Id first = kNone;
  Id second = kNone;
  friend auto operator<=>(const Pair&, const Pair&) = default;
};

/// The form in which undirected links are stored.
constexpr Pair ordered(Pair pair) {
  return pair.first <= pair.second ? pair : Pair{pair.second, pair.first};
}

constexpr Pair reversed(Pair pair) { return {pair.second, pair.first}; }

/// Row-major floats without gaps, owned elsewhere.
template <class T>
struct BasicView {
  T* data = nullptr;
  Index rows = 0;
  Index cols = 0;

  GK_HOST_DEVICE T* row(Index i) const { return data + i * cols; }
  GK_HOST_DEVICE T& operator()(Index i, Index j) const { return data[i * cols + j]; }
  GK_HOST_DEVICE Index size() const { return rows * cols; }
  BasicView slice(Index first, Index count) const { return {row(first), count, cols}; }
  operator BasicView<const T>() const { return {data, rows, cols}; }
};
using View = BasicView<float>;
using ConstView = BasicView<const float>;

/// Sparse rows, owned elsewhere. Row i is entries [begin[i], end[i]): ends are separate so that a
/// masked copy of a matrix can be made in parallel, with no prefix sum.
struct SparseView {
  Index rows = 0;
  const Index* begin = nullptr;
  const Index* end = nullptr;
  const Id* columns = nullptr;
  const float* values = nullptr;
};

}  // namespace graphkeel

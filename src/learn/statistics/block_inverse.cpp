#include "learn/statistics/block_inverse.hpp"

#include <algorithm>

#include "device/backend.hpp"
#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {
namespace {

constexpr Index kSmallBlock = 48;
constexpr Index kTile = 16;  // a cache line

/// The floats of the largest quarter of a square, or of a square that is not cut.
Index block_floats(Index size) {
  const Index side = size <= kSmallBlock ? size : std::max(kSmallBlock, size - size / 2);
  return side * side;
}

/// One quarter for each level of the recursion.
Index stack_floats(Index size) {
  return size <= kSmallBlock ? 0 : block_floats(size) + stack_floats(size - size / 2);
}

/// Products need whole matrices, so blocks are copied out and back. All share one allocation, so
/// that no copy waits for fresh pages.
class BlockInverter {
 public:
  BlockInverter(View matrix, const Context& context)
      : matrix_(matrix),
        context_(context),
        backend_(make_cpu_backend(context)),
        room_(1, 2 * block_floats(matrix.rows) + stack_floats(matrix.rows)),
        left_(room_.row(0)),
        right_(left_ + block_floats(matrix.rows)) {}

  void invert() { invert(0, matrix_.rows, right_ + block_floats(matrix_.rows)); }

 private:
  /// With [a b; b' d] the square at (first, first), t = inverse(a) b and s = inverse(d - b' t), it
  /// becomes [inverse(a) + t s t', -t s; -s t', s].
  void invert(Index first, Index size, float* stack) {
    if (size <= kSmallBlock)
      return put(small_definite_inverse(copy(first, first, {left_, size, size})), first, first);
    const Index top = size / 2;
    const Index rest = size - top;
    const Index middle = first + top;
    invert(first, top, stack);
    const ConstView b_turned = copy(middle, first, {left_, rest, top});
    const View t_turned{stack, rest, top};
    backend_->gemm({b_turned, copy(first, first, {right_, top, top}), t_turned});
    subtract_symmetric(b_turned, t_turned, middle);
    invert(middle, rest, stack + t_turned.size());

    const View t{left_, top, rest};
    turn(t_turned, t);
    const View corner{stack, top, rest};
    backend_->gemm({t, copy(middle, middle, {right_, rest, rest}), corner, Write::replace, -1});
    subtract_symmetric(corner, t, first);
    put(corner, first, middle);
    mirror_upper(first, size);
  }

  /// a b' is symmetric, so it is taken from the upper triangle alone, a strip at a time.
  void subtract_symmetric(ConstView a, ConstView b, Index at) {
    const Index strip = std::max<Index>(2 * kSmallBlock, chunk_count(a.rows, 8));
    for (Index row = 0; row < a.rows; row += strip) {
      const Index rows = std::min(strip, a.rows - row);
      const View part = copy(at + row, at + row, {right_, rows, a.rows - row});
      backend_->gemm(
          {a.slice(row, rows), transpose(b.slice(row, part.cols)), part, Write::add, -1});
      put(part, at + row, at + row);
    }
    mirror_upper(at, a.rows);
  }

  View copy(Index row, Index col, View block) const {
    context_.for_each(block.rows, 16 * kTile, [&](Index i) {
      std::copy_n(matrix_.row(row + i) + col, block.cols, block.row(i));
    });
    return block;
  }

  void put(ConstView block, Index row, Index col) const {
    context_.for_each(block.rows, 16 * kTile, [&](Index i) {
      std::copy_n(block.row(i), block.cols, matrix_.row(row + i) + col);
    });
  }

  void turn(ConstView from, View to) const {
    context_.for_each(chunk_count(to.rows, kTile), kTile, [&](Index strip) {
      const Index end = std::min((strip + 1) * kTile, to.rows);
      for (Index j = 0; j < to.cols; ++j) {
        for (Index i = strip * kTile; i < end; ++i) to(i, j) = from(j, i);
      }
    });
  }

  /// The lower triangle of the square at (first, first) becomes the mirror of its upper one.
  void mirror_upper(Index first, Index size) const {
    context_.for_each(chunk_count(size, kTile), kTile, [&, m = matrix_](Index strip) {
      const Index begin = first + strip * kTile;
      const Index end = std::min(begin + kTile, first + size);
      for (Index j = first; j < end; ++j) {
        for (Index i = std::max(begin, j + 1); i < end; ++i) m(i, j) = m(j, i);
      }
    });
  }

  View matrix_;
  Context context_;
  std::unique_ptr<Backend> backend_;
  Matrix room_;
  float* left_;  // two blocks, neither of which outlives a recursive call
  float* right_;
};

}  // namespace

Matrix definite_inverse(Matrix matrix, const Context& context) {
  BlockInverter(matrix, context).invert();
  return matrix;
}

}  // namespace graphkeel

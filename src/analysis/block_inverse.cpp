#include "analysis/block_inverse.hpp"

#include <algorithm>
#include <utility>

#include "analysis/linear_algebra.hpp"
#include "backend/backend.hpp"

namespace graphkeel {
namespace {

constexpr Index kSmallBlock = 48;

Matrix block_of(ConstView matrix, Index row, Index col, Index rows, Index cols) {
  Matrix block(rows, cols);
  for (Index i = 0; i < rows; ++i) std::copy_n(matrix.row(row + i) + col, cols, block.row(i));
  return block;
}

void put_block(ConstView block, View matrix, Index row, Index col) {
  for (Index i = 0; i < block.rows; ++i)
    std::copy_n(block.row(i), block.cols, matrix.row(row + i) + col);
}

/// The lower triangle of the square at (first, first) becomes the mirror of its upper one.
void mirror_upper(View matrix, Index first, Index size) {
  constexpr Index kTile = 32;
  const Index end = first + size;
  for (Index top = first; top < end; top += kTile) {
    for (Index j = top; j < end; ++j) {
      for (Index i = top; i < std::min(top + kTile, j); ++i) matrix(j, i) = matrix(i, j);
    }
  }
}

/// With [a b; b' d] the square at (first, first), t = inverse(a) b and s = inverse(d - b' t), it
/// becomes [inverse(a) + t s t', -t s; -s t', s].
void invert_by_halves(View matrix, Index first, Index size, Backend& backend) {
  if (size <= kSmallBlock) {
    put_block(small_definite_inverse(block_of(matrix, first, first, size, size)), matrix, first,
              first);
    return;
  }
  const Index top = size / 2;
  const Index rest = size - top;
  const Index middle = first + top;
  // left right' is symmetric, so it is taken from the upper triangle alone, a strip at a time.
  const auto subtract = [&](ConstView left, ConstView right, Index at) {
    const Index strip = std::max<Index>(2 * kSmallBlock, chunk_count(left.rows, 8));
    for (Index row = 0; row < left.rows; row += strip) {
      const Index rows = std::min(strip, left.rows - row);
      Matrix part = block_of(matrix, at + row, at + row, rows, left.rows - row);
      backend.gemm(
          {left.slice(row, rows), transpose(right.slice(row, part.cols())), part, Write::add, -1});
      put_block(part, matrix, at + row, at + row);
    }
    mirror_upper(matrix, at, left.rows);
  };
  invert_by_halves(matrix, first, top, backend);
  const Matrix b_turned = block_of(matrix, middle, first, rest, top);
  Matrix t_turned(rest, top);
  backend.gemm({b_turned.view(), block_of(matrix, first, first, top, top).view(), t_turned});
  subtract(b_turned, t_turned, middle);
  invert_by_halves(matrix, middle, rest, backend);
  const Matrix t = transposed(std::exchange(t_turned, {}));
  Matrix corner(top, rest);
  backend.gemm(
      {t.view(), block_of(matrix, middle, middle, rest, rest).view(), corner, Write::replace, -1});
  subtract(corner, t, first);
  put_block(corner, matrix, first, middle);
  mirror_upper(matrix, first, size);
}

}  // namespace

Matrix definite_inverse(Matrix matrix, const Context& context) {
  invert_by_halves(matrix, 0, matrix.rows(), *make_cpu_backend(context));
  return matrix;
}

}  // namespace graphkeel

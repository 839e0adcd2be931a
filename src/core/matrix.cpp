#include "core/matrix.hpp"

#include <algorithm>

#include "core/huge_pages.hpp"
#include "core/storage.hpp"

namespace graphkeel {

std::shared_ptr<void> allocate_host(Index bytes) {
  return Storage::current().allocate(bytes, kHugePage / 2);
}

// A Matrix is often short-lived, and then fresh pages cost more than they save.
Matrix::Matrix(Index rows, Index cols)
    : storage_(Storage::current().allocate(rows * cols * Index{sizeof(float)}, kHugePage)),
      view_{static_cast<float*>(storage_.get()), rows, cols} {}

Matrix::Matrix(ConstView values) : Matrix(values.rows, values.cols) {
  std::copy_n(values.data, values.size(), view_.data);
}

Matrix gather_rows(ConstView matrix, std::span<const Id> rows) {
  Matrix gathered(std::ssize(rows), matrix.cols);
  for (Index i = 0; i < gathered.rows(); ++i)
    std::copy_n(matrix.row(rows[i]), matrix.cols, gathered.row(i));
  return gathered;
}

Matrix columns_of(ConstView matrix, Index first, Index count) {
  Matrix some(matrix.rows, count);
  for (Index i = 0; i < matrix.rows; ++i) std::copy_n(matrix.row(i) + first, count, some.row(i));
  return some;
}

Matrix transposed(ConstView matrix) {
  Matrix turned(matrix.cols, matrix.rows);
  constexpr Index kStrip = 16;  // a cache line of the result
  for (Index top = 0; top < matrix.rows; top += kStrip) {
    for (Index j = 0; j < matrix.cols; ++j) {
      for (Index i = top; i < std::min(top + kStrip, matrix.rows); ++i) turned(j, i) = matrix(i, j);
    }
  }
  return turned;
}

Array<float> column_means(ConstView matrix) {
  Array<double> sums(matrix.cols);
  for (Index i = 0; i < matrix.rows; ++i) {
    for (Index j = 0; j < matrix.cols; ++j) sums[j] += matrix(i, j);
  }
  for (double& sum : sums) sum /= static_cast<double>(std::max<Index>(matrix.rows, 1));
  return {sums.begin(), sums.end()};
}

Matrix side_by_side(const std::vector<ConstView>& parts, const Context& context) {
  Index cols = 0;
  for (const ConstView& part : parts) cols += part.cols;
  Matrix joined(parts[0].rows, cols);
  context.for_each(joined.rows(), 4096, [&](Index i) {
    float* next = joined.row(i);
    for (const ConstView& part : parts) next = std::copy_n(part.row(i), part.cols, next);
  });
  return joined;
}

}  // namespace graphkeel

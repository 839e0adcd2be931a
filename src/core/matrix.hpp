#pragma once

#include <memory>
#include <span>
#include <vector>

#include "core/array.hpp"
#include "core/context.hpp"
#include "core/types.hpp"

namespace graphkeel {

/// Zeroed and on a cache line, from Storage::current(). Large blocks ask for huge pages, which
/// random row reads need.
std::shared_ptr<void> allocate_host(Index bytes);

/// Dense floats on the host, zero at the start. Moves, but never copies by accident.
class Matrix {
 public:
  Matrix() = default;
  Matrix(Index rows, Index cols);
  explicit Matrix(ConstView values);
  Matrix(Matrix&&) = default;
  Matrix& operator=(Matrix&&) = default;

  Index rows() const { return view_.rows; }
  Index cols() const { return view_.cols; }
  float* row(Index i) { return view_.row(i); }
  const float* row(Index i) const { return view_.row(i); }
  float& operator()(Index i, Index j) { return view_(i, j); }
  float operator()(Index i, Index j) const { return view_(i, j); }

  View view() { return view_; }
  ConstView view() const { return view_; }
  operator View() { return view_; }
  operator ConstView() const { return view_; }
  const std::shared_ptr<void>& storage() const { return storage_; }

 private:
  std::shared_ptr<void> storage_;
  View view_;
};

Matrix transposed(ConstView matrix);
Matrix gather_rows(ConstView matrix, std::span<const Id> rows);

Matrix columns_of(ConstView matrix, Index first, Index count);

Array<float> column_means(ConstView matrix);

/// The parts must have as many rows each.
Matrix side_by_side(const std::vector<ConstView>& parts, const Context& context = Context(1));

}  // namespace graphkeel

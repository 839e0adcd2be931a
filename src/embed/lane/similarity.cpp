#include "embed/lane/similarity.hpp"

#include <cmath>

#include "learn/statistics/linear_algebra.hpp"

namespace graphkeel {

Similarity Similarity::of_overlaps(const Csr& rows, Backend& backend) {
  Matrix together(rows.cols, rows.cols);
  for (Index i = 0; i < rows.rows(); ++i) {
    for (Id a : rows.row(i)) {
      for (Id b : rows.row(i)) together(a, b) += 1;
    }
  }
  return {rows, std::move(together), backend};
}

Similarity::Similarity(Csr left, std::optional<Matrix> middle, Backend& backend)
    : left_(std::move(left)), middle_(std::move(middle)) {
  const auto divide_rows = [&](const auto& square_of) {
    for (Index i = 0; i < left_.rows(); ++i) {
      const double square = square_of(i);
      for (Index at = left_.offsets[i]; at < left_.offsets[i + 1]; ++at)
        left_.values[at] =
            square > 0 ? static_cast<float>(left_.values[at] / std::sqrt(square)) : 0;
    }
    right_ = left_.transposed();
  };
  divide_rows([&](Index i) {
    double square = 0;
    for (float value : left_.row_values(i)) square += middle_ ? 0 : double{value} * value;
    for (Id a : middle_ ? left_.row(i) : std::span<const Id>()) {
      for (Id b : left_.row(i)) square += (*middle_)(a, b);
    }
    return square;
  });
  const Array<float> ones(left_.rows(), 1);
  const Matrix sums = times({ones.data(), left_.rows(), 1}, backend);
  divide_rows([&](Index i) { return sums(i, 0); });
}

Matrix Similarity::times(ConstView vectors, Backend& backend) const {
  Matrix narrow = product_of(right_, vectors, backend);
  if (middle_) narrow = product_of(middle_->view(), narrow.view(), backend);
  return product_of(left_, narrow, backend);
}

}  // namespace graphkeel

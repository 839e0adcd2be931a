// The one file that includes Eigen's solvers.
#include "learn/statistics/linear_algebra.hpp"

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>

namespace graphkeel {

Matrix product_of(Operand a, Operand b, Backend& backend) {
  Matrix product(a.rows(), b.cols());
  backend.gemm({a, b, product});
  return product;
}

Matrix product_of(const Csr& a, ConstView b, Backend& backend) {
  Matrix product(a.rows(), b.cols);
  backend.sparse_product({a.view(), b, product});
  return product;
}

Matrix Spectrum::scaled_vectors(Index count, const std::function<float(float)>& factor) const {
  Matrix scaled(vectors.rows(), count);
  for (Index k = 0; k < std::min(count, scaled.rows()); ++k) {
    const float own = factor(values[k]);
    for (Index i = 0; i < scaled.rows(); ++i) scaled(i, k) = own * vectors(i, k);
  }
  return scaled;
}

Spectrum spectrum_of(ConstView symmetric) {
  const Index size = symmetric.rows;
  Spectrum spectrum{{}, Matrix(size, size)};
  if (size == 0) return spectrum;
  const Eigen::SelfAdjointEigenSolver<Eigen::MatrixXd> solver(
      Eigen::MatrixXd(Eigen::MatrixXf::Map(symmetric.data, size, size).cast<double>()));
  for (Index k = 0; k < size; ++k) {
    spectrum.values.push_back(static_cast<float>(solver.eigenvalues()(size - 1 - k)));
    for (Index i = 0; i < size; ++i)
      spectrum.vectors(i, k) = static_cast<float>(solver.eigenvectors()(i, size - 1 - k));
  }
  return spectrum;
}

Matrix small_definite_inverse(ConstView matrix) {
  const Index size = matrix.rows;
  const Eigen::MatrixXd wide = Eigen::MatrixXf::Map(matrix.data, size, size).cast<double>();
  Matrix inverse(size, size);
  Eigen::MatrixXf::Map(inverse.row(0), size, size) =
      wide.ldlt().solve(Eigen::MatrixXd::Identity(size, size)).cast<float>();
  return inverse;
}

std::optional<Matrix> inverse_cholesky(ConstView matrix) {
  const Index size = matrix.rows;
  const Eigen::MatrixXd wide = Eigen::MatrixXf::Map(matrix.data, size, size).cast<double>();
  const Eigen::LLT<Eigen::MatrixXd> factors(wide);
  if (factors.info() != Eigen::Success) return std::nullopt;
  const Eigen::MatrixXd inverse = factors.matrixL().solve(Eigen::MatrixXd::Identity(size, size));
  // These norms are at least the largest eigenvalue, and 1 / the smallest.
  if (!(wide.norm() * inverse.squaredNorm() < 1e5)) return std::nullopt;
  Matrix whitening(size, size);  // row-major, so it is the transpose
  Eigen::MatrixXf::Map(whitening.row(0), size, size) = inverse.cast<float>();
  return whitening;
}

Array<double> solve_definite(std::span<const double> a, std::span<const double> b) {
  const Index size = std::ssize(b);
  const Eigen::VectorXd x =
      Eigen::MatrixXd::Map(a.data(), size, size).ldlt().solve(Eigen::VectorXd::Map(b.data(), size));
  return {x.begin(), x.end()};
}

Matrix solve_definite(ConstView a, ConstView b) {
  // Eigen's matrices are column-major, so it sees the transposes.
  const Eigen::MatrixXd wide = Eigen::MatrixXf::Map(a.data, a.rows, a.rows).cast<double>();
  const Eigen::MatrixXd sides =
      Eigen::MatrixXf::Map(b.data, b.cols, b.rows).transpose().cast<double>();
  Matrix x(b.rows, b.cols);
  Eigen::MatrixXf::Map(x.row(0), b.cols, b.rows) =
      Eigen::MatrixXd(wide.ldlt().solve(sides)).transpose().cast<float>();
  return x;
}

}  // namespace graphkeel

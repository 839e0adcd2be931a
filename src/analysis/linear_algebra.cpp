// The one file that includes Eigen.
#include "analysis/linear_algebra.hpp"

#include <Eigen/Eigenvalues>

namespace graphkeel {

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

}  // namespace graphkeel

// The leading eigenvectors of a large operator. They are iterated as a block, because LANE's
// eigenvalues repeat (once for each class and component) and Lanczos's method would miss copies.
#pragma once

#include <functional>

#include "core/matrix.hpp"
#include "core/random.hpp"
#include "device/backend.hpp"

namespace graphkeel {

/// Symmetric, with eigenvalues in [0, bound].
struct Operator {
  std::function<Matrix(ConstView)> times;
  float bound;
};

/// Replaces `basis`, whose columns are orthonormal or zero, by as many leading eigenvectors.
/// trace(transpose(basis) operator basis) never falls. Columns beyond the rows' number stay zero.
void improve_basis(Matrix& basis, const Operator& op, Random random, Backend& backend);

/// The leading left singular vectors of a tall matrix.
Matrix leading_directions(ConstView tall, Index count, Backend& backend);

/// The pseudo-inverse of transpose(tall).
Matrix dual_basis(ConstView tall, Backend& backend);

/// The sum of a * b over all cells.
double overlap(ConstView a, ConstView b);

/// transpose(a) b
Matrix cross_product(ConstView a, ConstView b, Backend& backend);

}  // namespace graphkeel

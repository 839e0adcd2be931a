#pragma once

#include "core/context.hpp"
#include "core/matrix.hpp"

namespace graphkeel {

/// The inverse of a large, well conditioned, positive definite matrix. It is found by halves, so
/// that nearly all the work is in the backend's products, which Eigen's portable build is far from.
Matrix definite_inverse(Matrix matrix, const Context& context);

}  // namespace graphkeel

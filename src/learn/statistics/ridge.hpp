// Ridge regressions, fitted once without each fold of the rows and once on all of them.
#pragma once

#include "core/context.hpp"
#include "core/csr.hpp"
#include "core/tensors.hpp"

namespace graphkeel {

/// outputs = (inputs - centre) weights.
struct LinearMap {
  /// Throws InputError unless it has this many inputs and outputs.
  static LinearMap from(const Tensors& saved, Index inputs, Index outputs);
  Tensors tensors() const;

  Matrix of(ConstView inputs, const Context& context) const;

  Matrix weights;       ///< inputs x outputs
  Array<float> centre;  ///< zeros for sparse inputs
};

/// Targets with a mean of 0, and the fold of each of their rows.
struct FoldedTargets {
  ConstView values;
  std::span<const Id> fold;
  Id folds;
};

/// A map for each fold, then the one of all rows. No fold has its own intercept, which would tell
/// what the fold's targets are. The columns are standardised, and generalised cross-validation
/// chooses the penalty.
std::vector<LinearMap> ridge_by_fold(ConstView inputs, const FoldedTargets& targets,
                                     const Context& context);

/// The same for rows of about length 1, with a penalty of 1, by conjugate gradients.
std::vector<LinearMap> ridge_by_fold(const Csr& inputs, const FoldedTargets& targets,
                                     const Context& context);

}  // namespace graphkeel

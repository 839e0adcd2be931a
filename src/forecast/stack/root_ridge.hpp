// Ridge regressions on the signed square roots of features. They carry on where trees level off.
#pragma once

#include "core/context.hpp"
#include "core/tensors.hpp"

namespace graphkeel {

/// Standardises the roots. An unknown value gets the mean, and one beyond all that were seen is
/// brought in.
class RootScaling {
 public:
  RootScaling(ConstView features, const Context& context);
  RootScaling(const Tensors& saved, Index width);
  /// Of the first `width` features.
  Tensors tensors(Index width) const;

  Index width() const { return std::ssize(centre_); }
  /// Writes width() values.
  void apply(const float* row, float* out) const;

 private:
  Array<float> centre_, scale_, bound_;
};

/// The sums of products that any ridge regression on some of the features needs.
class RidgeMoments {
 public:
  RidgeMoments(Index features, Index outputs);

  /// Adds some rows of both.
  void add(const RootScaling& scaling, ConstView features, ConstView targets,
           std::span<const Id> rows, const Context& context);

  void add(const RidgeMoments& other);

  /// (features + 1) x outputs: the weights of the scaled features, which are 0 but for `columns`,
  /// and then the intercepts. The penalty is for each row.
  Matrix solve(std::span<const Id> columns, float penalty) const;

 private:
  Index features_;
  Matrix sums_;  // of the products of (the features, 1, the targets)
};

/// These rows of the features, scaled, times `weights` as RidgeMoments::solve() gives them.
Matrix ridge_predictions(const RootScaling& scaling, ConstView features, std::span<const Id> rows,
                         ConstView weights, const Context& context);

}  // namespace graphkeel

#pragma once

#include <deque>
#include <functional>
#include <span>

#include "core/tensors.hpp"

namespace graphkeel {

/// L-BFGS with a memory of ten, on the host. It can be stopped and saved after any iteration, and
/// its line search bears a loss that is summed in single precision.
class Lbfgs {
 public:
  /// Returns the loss at a point, and sets the gradient.
  using Objective = std::function<double(std::span<const float> point, std::span<float> gradient)>;

  /// It has converged when the gradient's norm is `tolerance` times that at the start.
  Lbfgs(Array<float> start, double tolerance) : tolerance_(tolerance), point_(std::move(start)) {}

  /// Up to `count` more iterations.
  void iterate(const Objective& objective, Index count);

  const Array<float>& point() const { return point_; }
  double loss() const { return loss_; }

  Tensors state() const;
  void restore(const Tensors& state);

 private:
  struct Change {
    Array<float> step;
    Array<float> of_gradient;
  };
  Array<float> direction() const;
  /// False if no step along it lowers the loss.
  bool search(const Objective& objective, const Array<float>& direction);

  double tolerance_;
  Array<float> point_;
  Array<float> gradient_;  // empty before the first iteration
  double loss_ = 0;
  double small_norm_ = 0;
  bool converged_ = false;
  std::deque<Change> history_;
};

}  // namespace graphkeel

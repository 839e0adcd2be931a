#pragma once

#include <deque>
#include <functional>
#include <span>
#include <vector>

#include "core/tensors.hpp"

namespace graphkeel {

/// L-BFGS with a memory of ten, on the host. It can be stopped and saved after any iteration, and
/// its line search bears a loss that is summed in single precision.
class Lbfgs {
 public:
  /// Returns the loss at a point, and sets the gradient.
  using Objective = std::function<double(std::span<const float> point, std::span<float> gradient)>;

  /// It has converged when the gradient's norm is `tolerance` times that at the start.
  Lbfgs(std::vector<float> start, double tolerance)
      : tolerance_(tolerance), point_(std::move(start)) {}

  /// Up to `count` more iterations.
  void iterate(const Objective& objective, Index count);

  const std::vector<float>& point() const { return point_; }
  double loss() const { return loss_; }

  Tensors state() const;
  void restore(const Tensors& state);

 private:
  struct Change {
    std::vector<float> step;
    std::vector<float> of_gradient;
  };
  std::vector<float> direction() const;
  /// False if no step along it lowers the loss.
  bool search(const Objective& objective, const std::vector<float>& direction);

  double tolerance_;
  std::vector<float> point_;
  std::vector<float> gradient_;  // empty before the first iteration
  double loss_ = 0;
  double small_norm_ = 0;
  bool converged_ = false;
  std::deque<Change> history_;
};

}  // namespace graphkeel

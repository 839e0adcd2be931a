#include "learn/nn/lbfgs.hpp"

#include <cmath>
#include <limits>

namespace graphkeel {
namespace {

constexpr std::size_t kLbfgsMemory = 10;

double inner(const Array<float>& a, const Array<float>& b) {
  double sums[4] = {};  // apart, so that the additions overlap
  for (std::size_t i = 0; i < a.size(); ++i) sums[i % 4] += double{a[i]} * b[i];
  return sums[0] + sums[1] + sums[2] + sums[3];
}

void add_multiple(Array<float>& to, double factor, const Array<float>& from) {
  for (std::size_t i = 0; i < to.size(); ++i) to[i] += static_cast<float>(factor) * from[i];
}

}  // namespace

Array<float> Lbfgs::direction() const {
  // The two loops, on minus the gradient. With no history, the first trial step has length 1.
  Array<float> way(point_.size());
  add_multiple(way, -1, gradient_);
  Array<double> curvatures(history_.size());
  Array<double> along(history_.size());
  for (std::size_t k = history_.size(); k-- > 0;) {
    curvatures[k] = inner(history_[k].step, history_[k].of_gradient);
    along[k] = inner(history_[k].step, way) / curvatures[k];
    add_multiple(way, -along[k], history_[k].of_gradient);
  }
  const double scale = history_.empty() ? 1 / std::sqrt(inner(way, way))
                                        : curvatures.back() / inner(history_.back().of_gradient,
                                                                    history_.back().of_gradient);
  for (float& value : way) value = static_cast<float>(value * scale);
  for (std::size_t k = 0; k < history_.size(); ++k)
    add_multiple(way, along[k] - inner(history_[k].of_gradient, way) / curvatures[k],
                 history_[k].step);
  return way;
}

bool Lbfgs::search(const Objective& objective, const Array<float>& direction) {
  const double start_slope = inner(gradient_, direction);
  double low = 0;
  double high = std::numeric_limits<double>::infinity();
  double length = 1;
  Array<float> gradient(point_.size());
  for (int trial = 0; trial < 30 && start_slope < 0; ++trial) {
    Array<float> point = point_;
    add_multiple(point, length, direction);
    const double loss = objective(point, gradient);
    const double slope = inner(gradient, direction);
    // Where rounding hides the fall of the loss, the slope vouches for it (Hager and Zhang).
    const bool fell = loss <= loss_ + 1e-4 * length * start_slope ||
                      (loss <= loss_ + 1e-6 * std::abs(loss_) && slope <= -0.8 * start_slope);
    if (!fell || !std::isfinite(slope)) {
      high = length;
    } else if (slope < 0.9 * start_slope) {
      low = length;
    } else {
      Change change{point, gradient};
      add_multiple(change.step, -1, point_);
      add_multiple(change.of_gradient, -1, gradient_);
      if (inner(change.step, change.of_gradient) > 0) history_.push_back(std::move(change));
      if (history_.size() > kLbfgsMemory) history_.pop_front();
      point_ = std::move(point);
      gradient_ = std::move(gradient);
      loss_ = loss;
      return true;
    }
    length = std::isinf(high) ? 3 * length : low + (high - low) * (low == 0 ? 0.3 : 0.5);
  }
  return false;
}

void Lbfgs::iterate(const Objective& objective, Index count) {
  if (gradient_.empty()) {
    gradient_.resize(point_.size());
    loss_ = objective(point_, gradient_);
    small_norm_ = tolerance_ * std::sqrt(inner(gradient_, gradient_));
  }
  for (; count > 0 && !converged_; --count) {
    converged_ = !(std::sqrt(inner(gradient_, gradient_)) > small_norm_);
    if (converged_ || search(objective, direction())) continue;
    converged_ = history_.empty();  // else the plain gradient gets one more try
    history_.clear();
  }
}

Tensors Lbfgs::state() const {
  Tensors state;
  state.set("point", point_);
  state.set("gradient", gradient_);
  state.set("numbers", Array<double>{loss_, small_norm_, converged_ ? 1.0 : 0.0});
  for (std::size_t k = 0; k < history_.size(); ++k) {
    state.set("step" + std::to_string(k), history_[k].step);
    state.set("change" + std::to_string(k), history_[k].of_gradient);
  }
  return state;
}

void Lbfgs::restore(const Tensors& state) {
  const Index size = std::ssize(point_);
  point_ = state.vector<float>("point", size);
  gradient_ = state.vector<float>("gradient", state.span<float>("gradient").empty() ? 0 : size);
  const auto numbers = state.span<double>("numbers", 3);
  loss_ = numbers[0];
  small_norm_ = numbers[1];
  converged_ = numbers[2] != 0;
  history_.clear();
  for (int k = 0; state.has("step" + std::to_string(k)); ++k) {
    history_.push_back({state.vector<float>("step" + std::to_string(k), size),
                        state.vector<float>("change" + std::to_string(k), size)});
  }
}

}  // namespace graphkeel

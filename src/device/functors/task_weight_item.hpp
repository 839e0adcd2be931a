// One step of the rules that weigh the tasks of a model. See docs/jame.md.
#pragma once

#include <cmath>

#include "device/functors/item.hpp"

namespace graphkeel {

enum class WeightRule : std::uint8_t { fixed, jame, uncertainty, gradnorm };

/// The rows of a table with a column for each task.
enum TaskRow : std::uint8_t {
  kTaskWeight,
  kTaskLoss,     // this step's, unweighted; 0 if the task had no turn
  kTaskSquares,  // this step's squared norm of its weighted gradient by the shared embedding
  kTaskLossSum,  // since the epoch began
  kTaskTurns,    // likewise
  kTaskFirstLoss,
  kTaskLastLoss,
  kTaskLastNorm,  // unweighted
  kTaskMoment1,
  kTaskMoment2,
  kTaskSteps,
  kTaskRowCount
};

struct UpdateTaskWeights {
  static constexpr float kFloor = 0.05F;
  static constexpr float kCeiling = 20;

  WeightRule rule;
  float rate;
  View table;

  /// How far Adam moves a task's parameter against this gradient.
  GK_HOST_DEVICE float move(Index task, float gradient) const {
    const float t = table(kTaskSteps, task) += 1;
    const float m = table(kTaskMoment1, task) = 0.9F * table(kTaskMoment1, task) + 0.1F * gradient;
    const float v = table(kTaskMoment2, task) =
        0.999F * table(kTaskMoment2, task) + 0.001F * gradient * gradient;
    return rate * m / (1 - powf(0.9F, t)) / (sqrtf(v / (1 - powf(0.999F, t))) + 1e-8F);
  }

  /// Each gradient's norm is drawn to their mean, times (the task's relative loss)^1.5.
  GK_HOST_DEVICE void balance_norms() const {
    float tasks = 0;
    float norms = 0;
    float ratios = 0;
    for (Index k = 0; k < table.cols; ++k) {
      if (table(kTaskFirstLoss, k) == 0) continue;
      tasks += 1;
      norms += table(kTaskWeight, k) * table(kTaskLastNorm, k);
      ratios += table(kTaskLastLoss, k) / table(kTaskFirstLoss, k);
    }
    float total = 0;
    for (Index k = 0; k < table.cols; ++k) {
      if (table(kTaskFirstLoss, k) == 0) continue;
      const float ratio = table(kTaskLastLoss, k) / table(kTaskFirstLoss, k) * tasks / ratios;
      const float norm = table(kTaskLastNorm, k);
      const bool above = table(kTaskWeight, k) * norm > norms / tasks * powf(ratio, 1.5F);
      table(kTaskWeight, k) = fmaxf(kFloor, table(kTaskWeight, k) - move(k, above ? norm : -norm));
      total += table(kTaskWeight, k);
    }
    for (Index k = 0; k < table.cols; ++k) {
      if (table(kTaskFirstLoss, k) != 0) table(kTaskWeight, k) *= tasks / total;
    }
  }

  GK_HOST_DEVICE ItemSums operator()(Index /*only*/) const {
    for (Index k = 0; k < table.cols; ++k) {
      const float loss = table(kTaskLoss, k);
      float& weight = table(kTaskWeight, k);
      if (loss == 0) continue;
      table(kTaskLossSum, k) += loss;
      table(kTaskTurns, k) += 1;
      if (table(kTaskFirstLoss, k) == 0) table(kTaskFirstLoss, k) = loss;
      table(kTaskLastLoss, k) = loss;
      if (table(kTaskSquares, k) > 0)
        table(kTaskLastNorm, k) = sqrtf(table(kTaskSquares, k)) / weight;
      table(kTaskLoss, k) = table(kTaskSquares, k) = 0;
      if (rule == WeightRule::jame) weight = fmaxf(kFloor, weight - move(k, loss));
      if (rule == WeightRule::uncertainty) {  // a step on s in e^-s loss + s, with weight = e^-s
        weight = fminf(kCeiling, fmaxf(kFloor, weight * expf(move(k, 1 - weight * loss))));
      }
    }
    if (rule == WeightRule::gradnorm) balance_norms();
    return {};
  }
};

}  // namespace graphkeel

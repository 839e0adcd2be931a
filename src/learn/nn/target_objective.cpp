#include "learn/nn/target_objective.hpp"

#include <algorithm>

#include "device/functors/label_items.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

/// The best label of each node, and every other one whose probability is over `threshold`.
Csr best_and_above(ConstView probabilities, std::span<const Id> nodes, float threshold) {
  Csr chosen{.cols = probabilities.cols};
  for (Id node : nodes) {
    const float* row = probabilities.row(node);
    const Index best = std::max_element(row, row + probabilities.cols) - row;
    for (Id label = 0; label < probabilities.cols; ++label) {
      if (label == best || row[label] > threshold) chosen.add(label, row[label]);
    }
    chosen.end_row();
  }
  return chosen;
}

std::span<const float> features_of(ConstView features, Index label) {
  return {features.row(label), features.row(label + 1)};
}

struct SoftmaxObjective final : TargetObjective {
  bool exclusive() const override { return true; }

  void gradient(Backend& backend, View logits, const Targets& targets, float* loss) const override {
    backend.softmax_rows(logits, nullptr);
    backend.for_items(logits.rows, OneLabelLoss{targets.single, targets.weights, logits}, {loss});
  }

  void to_predictions(View logits, const Context& context) const override {
    if (logits.cols > 0) make_cpu_backend(context)->softmax_rows(logits, nullptr);
  }

  Csr answers(ConstView predictions, std::span<const Id> nodes) const override {
    return best_and_above(predictions, nodes, 1);
  }

  void add_cases(ConditionalLogit& cases, ConstView features,
                 std::span<const Id> truth) const override {
    cases.add_chosen(features_of(features, truth[0]));
    for (Id label = 0; label < features.rows; ++label) {
      if (label != truth[0]) cases.add_other(features_of(features, label));
    }
  }

  TargetMetric default_metric() const override { return {"accuracy", label_accuracy}; }
};

struct SigmoidObjective final : TargetObjective {
  bool exclusive() const override { return false; }

  void gradient(Backend& backend, View logits, const Targets& targets, float* loss) const override {
    backend.for_items(logits.rows, ManyLabelLoss{targets.labels, targets.weight, logits}, {loss});
  }

  void to_predictions(View logits, const Context& /*context*/) const override {
    std::transform(logits.data, logits.data + logits.size(), logits.data, sigmoid);
  }

  Csr answers(ConstView predictions, std::span<const Id> nodes) const override {
    return best_and_above(predictions, nodes, 0.5F);
  }

  void add_cases(ConditionalLogit& cases, ConstView features,
                 std::span<const Id> truth) const override {
    for (Id label = 0; label < features.rows; ++label)
      cases.add_binary(features_of(features, label), std::ranges::binary_search(truth, label));
  }

  TargetMetric default_metric() const override { return {"accuracy", label_accuracy}; }
};

}  // namespace

const TargetObjective& objective_for(const Labels& labels) {
  static const SoftmaxObjective one;
  static const SigmoidObjective many;
  if (labels.multi) return many;
  return one;
}

}  // namespace graphkeel

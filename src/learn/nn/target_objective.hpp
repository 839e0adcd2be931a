#pragma once

#include <span>

#include "device/backend.hpp"
#include "graph/graph_data.hpp"
#include "learn/statistics/conditional_logit.hpp"

namespace graphkeel {

/// What the rows of a batch are trained on, in device memory.
struct Targets {
  SparseView labels;     ///< all the given labels of each row
  float weight;          ///< of a row that has any
  const Id* single;      ///< one label of each row, given or pseudo
  const float* weights;  ///< of that label; 0 where there is none
};

struct TargetMetric {
  const char* name;
  double (*of)(const Csr& truth, const Csr& answers);  ///< higher is better
};

/// What a kind of label means for a head: its loss, its transform, its answers and its metric.
class TargetObjective {
 public:
  virtual ~TargetObjective() = default;

  /// Whether a node has exactly one label. Only then has it one confidence, or a pseudo-label.
  virtual bool exclusive() const = 0;

  /// logits: rows x labels, overwritten by d loss / d logits.
  virtual void gradient(Backend& backend, View logits, const Targets& targets,
                        float* loss) const = 0;

  /// In place, on the host.
  virtual void to_predictions(View logits, const Context& context) const = 0;

  /// The labels to answer with, a row for each of `nodes`, with their probabilities.
  virtual Csr answers(ConstView predictions, std::span<const Id> nodes) const = 0;

  /// The same loss for one node, as cases of a second stage. features: labels x its width.
  virtual void add_cases(ConditionalLogit& cases, ConstView features,
                         std::span<const Id> truth) const = 0;

  virtual TargetMetric default_metric() const = 0;
};

/// A softmax over the labels, or on multi-label data a sigmoid for each.
const TargetObjective& objective_for(const Labels& labels);

}  // namespace graphkeel

#pragma once

#include "core/effort.hpp"
#include "forecast/stack/forecast_stack.hpp"
#include "learn/stack/cross_fit.hpp"

namespace graphkeel {

/// The rows below `trained` fit the members. Those from `tuned` on stop and weigh them, and are
/// scored. Any between are a gap. In the end the members are fitted again, on all rows.
struct RowSplit {
  Index trained;
  Index tuned;
};

struct ForecastStackConfig {
  static ForecastStackConfig at(Effort effort, Index rows);

  HistogramConfig trees;
  Index bins = 32;
  int max_rounds = 600;
  int stride = 10;    ///< rounds between looks at the tune rows
  int patience = 50;  ///< rounds without a gain
  Index max_outputs_with_trees = 20;  ///< the commonest classes
  std::vector<float> penalties = {0.01F, 0.1F, 1};
  Index max_ridge_rows = 100'000;
  Index max_tune_rows = 40'000;  ///< that the choices read
};

struct FittedStack {
  ForecastStack stack;
  Matrix held;  ///< its answers for the tune rows, before it was fitted on them
  double loss;  ///< their mean, over all outputs
};

/// Fits stacks on some of the columns of one table.
class StackFitter {
 public:
  /// `classes` is 0 for a quantity. All arguments must outlive it.
  StackFitter(ConstView features, std::span<const float> labels, Id classes, RowSplit split,
              std::uint64_t seed, const ForecastStackConfig& config, const Context& context);

  /// A stack that reads the first `width` features, and of those only `columns`. Without trees, it
  /// is a ridge regression.
  FittedStack fit(Index width, std::vector<Id> columns, bool with_trees) const;

 private:
  class OutputFitter;

  ConstView features_;
  Id classes_;
  RowSplit split_;
  std::uint64_t seed_;
  const ForecastStackConfig& config_;
  const Context& context_;
  float least_;
  std::vector<ForecastLoss> losses_;
  Matrix targets_;  // outputs x rows
  RootScaling scaling_;
  std::vector<Id> sampled_;  // the rows that the ridge regressions read
  Index sampled_trained_;    // those of them below split_.trained
  RidgeMoments of_trained_, of_all_;
  CrossFit parts_;
  std::vector<bool> varies_;  // each feature
};

}  // namespace graphkeel

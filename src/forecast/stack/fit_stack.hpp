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
  int stride = 10;                    ///< rounds between looks at the tune rows
  int patience = 50;                  ///< rounds without a gain
  Index max_outputs_with_trees = 20;  ///< the commonest classes
  Array<float> penalties = {0.003F, 0.03F, 0.3F, 3};
  Index max_ridge_rows = 100'000;
  Index max_tune_rows = 40'000;  ///< that the choices read
};

struct FittedStack {
  static FittedStack from(const Tensors& saved, Index width, Id classes);
  Tensors tensors() const;

  ForecastStack stack;
  Matrix held;        ///< its answers for the tune rows, before it was fitted on them
  double loss;        ///< their mean, over all outputs
  double ridge_loss;  ///< as StackFitter::ridge_loss()
};

/// Fits stacks on some of the columns of one table.
class StackFitter {
 public:
  /// `classes` is 0 for a quantity. All arguments must outlive it.
  StackFitter(ConstView features, std::span<const float> labels, Id classes, RowSplit split,
              std::uint64_t seed, const ForecastStackConfig& config, const Context& context);

  /// A stack that reads the first `width` features, and of those only `columns`. Without trees, it
  /// is a ridge regression.
  FittedStack fit(Index width, Array<Id> columns, bool with_trees) const;

  /// What the best ridge regressions on these columns lose on the tune rows.
  double ridge_loss(Array<Id> columns) const;

 private:
  class OutputFitter;

  /// For each penalty. Those that `wanted` refuses are 0.
  std::vector<Matrix> ridges_of(const RidgeMoments& moments, std::span<const Id> columns,
                                const std::function<bool(Index)>& wanted) const;
  /// rows x (penalties * outputs).
  Matrix predictions(const std::vector<Matrix>& ridges, std::span<const Id> rows) const;
  /// A fitter for each output, which has tried the ridge regressions. Removes the constant columns.
  std::vector<OutputFitter> try_ridges(Array<Id>& columns) const;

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
  RidgeMoments of_trained_, of_all_;
  CrossFit parts_;
  Array<bool> varies_;  // each feature
};

}  // namespace graphkeel

#pragma once

#include "forecast/backtest.hpp"
#include "forecast/forecast_head.hpp"

namespace graphkeel {

struct FittedForecast {
  ForecastHead head;
  ForecastStack simple;  ///< a ridge regression on recency, frequency and money, to compare with
  RowSplit split;
  Examples held;  ///< the examples that validated it
  /// For those, before any was trained on: the answers of the model, and then of its baselines.
  std::vector<NamedAnswers> answers;
  /// The families of features that moved those answers most, with their shares.
  std::vector<std::pair<FeatureName, float>> importance;
  TableColumns left_out;  ///< the late_columns()
  /// An undated column that moves the answers more than the history does, or "".
  std::string decisive_column;
};

struct ForecastOptions {
  std::uint64_t seed = 0;
  Effort effort = Effort::normal;
  bool with_trees = true;
};

/// `context` has no hooks.
FittedForecast fit_forecast(Timelines& timelines, Examples examples, const ForecastOptions& options,
                            const Context& context);

/// The answers of the model and of its baselines to later questions, in the order of
/// FittedForecast::answers. `trained` are the labels that it learned from.
std::vector<NamedAnswers> answers_beside_baselines(const FittedForecast& fitted,
                                                   Timelines& timelines, const Questions& questions,
                                                   std::span<const float> trained,
                                                   const Context& context);

}  // namespace graphkeel

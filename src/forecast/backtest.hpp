// Scores of a forecast and of its baselines, by period.
#pragma once

#include <string>

#include "forecast/examples.hpp"

namespace graphkeel {

constexpr const char* kRfmBaseline = "recency, frequency and money";
constexpr const char* kLastPeriodBaseline = "the same as last period";

/// Answers as ForecastHead::answers() gives them, by a model or a baseline.
struct NamedAnswers {
  std::string name;
  Matrix answers;
};

/// By name, with the main one first: AUC for two classes, accuracy for more, and for a quantity the
/// mean error of the median. One that these labels do not define is NaN.
std::vector<std::pair<std::string, double>> forecast_metrics(ConstView answers,
                                                             std::span<const float> labels,
                                                             Id classes);

struct BacktestPeriod {
  double first;
  double last;  ///< of the times that were asked
  Index cases;
  /// Of the labels, or the share of the second class; and the model's forecast of that.
  double true_mean, forecast_mean;
  Array<double> scores;  ///< the main metric of each entrant
};

/// The model comes first among the entrants, which have a row for each example.
BacktestPeriod score_period(const Examples& examples, std::span<const NamedAnswers> entrants,
                            Index begin, Index end);

/// Where up to `most` periods of about one size begin, and then the end. Equal times share one.
Array<Index> period_starts(std::span<const double> times, Index most);

/// A node's label for the horizon that has just ended, or else its latest known one. An event or a
/// link has that of its first reference. Where there is none, it is the usual label of `trained`.
NamedAnswers last_period_answers(Timelines& timelines, const Questions& questions,
                                 std::span<const float> trained, Id classes);

/// What the baseline on the simple features is called.
std::string simple_baseline_name(const Database& database);

}  // namespace graphkeel

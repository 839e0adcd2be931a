#include "evaluate/rolling_backtest.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "forecast/fit_forecast.hpp"
#include "learn/statistics/metrics.hpp"
#include "model/forecast_fitting.hpp"
#include "model/forecast_record.hpp"

namespace graphkeel {
namespace {

struct TestPeriod {
  std::string name;
  Examples trained;
  Examples tested;
};

std::vector<TestPeriod> folds_to_test(const Examples& examples, BacktestSpec spec) {
  std::vector<TestPeriod> periods;
  for (Id fold = 0; fold <= examples.folds.back() && std::ssize(periods) < spec.periods; ++fold) {
    std::array<Array<Id>, 2> parts;
    for (Id k = 0; k < examples.size(); ++k) parts[examples.folds[k] == fold ? 1 : 0].push_back(k);
    if (!parts[1].empty())
      periods.push_back(
          {fmt::format("fold {}", fold + 1), examples.at(parts[0]), examples.at(parts[1])});
  }
  return periods;
}

/// A period that has too few labels before it is left out, unless it is the last.
std::vector<TestPeriod> periods_to_test(const Examples& examples, const Database& database,
                                        BacktestSpec spec) {
  const std::span<const double> times = examples.questions.times;
  const auto wanted = static_cast<Index>((1 - spec.share) * static_cast<double>(times.size()));
  const Index first = std::ranges::lower_bound(times, times[wanted]) - times.begin();
  const Array<Index> starts = period_starts(times.subspan(first), spec.periods);
  std::vector<TestPeriod> periods;
  for (std::size_t k = 1; k < starts.size(); ++k) {
    const Index begin = first + starts[k - 1];
    TestPeriod period{
        database.time_text(times[begin]),
        examples.at(all_ids(known_at(examples, database.labels().horizon, times[begin]))),
        examples.at(all_ids(first + starts[k], static_cast<Id>(begin)))};
    try {
      split_by_time(period.trained, database);
      periods.push_back(std::move(period));
    } catch (const InputError& error) {
      if (k + 1 == starts.size())
        fail("Too few labels are known at {} to test a fit on those from then. {}", period.name,
             error.what());
    }
  }
  return periods;
}

}  // namespace

Evaluation rolling_backtest(const GraphData& graph, const Settings& fit, BacktestSpec spec,
                            const Context& context) {
  const Database database(graph);
  Timelines timelines(database);
  const Examples examples = examples_of(timelines);
  const bool timed = examples.folds.empty();
  const std::vector<TestPeriod> periods =
      timed ? periods_to_test(examples, database, spec) : folds_to_test(examples, spec);
  Evaluation evaluation;
  std::vector<Score> overall;
  const Stopwatch clock;
  for (const TestPeriod& period : periods) {
    context.report({"evaluating", &period - periods.data(), std::ssize(periods), clock.seconds()});
    const Database known = timed ? database : database.without(period.tested.sources);
    Timelines of_known(known);
    Timelines& visible = timed ? timelines : of_known;
    const FittedForecast fitted =
        fit_forecast(visible, period.trained, forecast_options(fit), context.silent());
    const std::vector<NamedAnswers> entrants = answers_beside_baselines(
        fitted, visible, period.tested.questions, period.trained.labels, context.silent());
    std::size_t place = 0;
    for (const NamedAnswers& entrant : entrants) {
      const auto metrics =
          forecast_metrics(entrant.answers, period.tested.labels, examples.classes.size());
      Score score{
          .task = "labels", .method = entrant.name, .baseline = &entrant != entrants.data()};
      for (const auto& [metric, value] : metrics) {
        score.metric = metric;
        if (place == overall.size()) overall.push_back(score);
        if (!std::isnan(value)) overall[place].runs.push_back(value);
        ++place;
      }
      evaluation.scores.push_back({kPeriodTask + period.name,
                                   score.method,
                                   metrics[0].first,
                                   score.baseline,
                                   0,
                                   0,
                                   metrics[0].second,
                                   NAN,
                                   {metrics[0].second}});
    }
  }
  context.report({"evaluating", std::ssize(periods), std::ssize(periods), clock.seconds()});
  for (Score& score : overall) {
    const MeanAndError summary =
        score.runs.empty() ? MeanAndError{NAN, NAN} : mean_and_error(score.runs);
    std::tie(score.mean, score.standard_error) = std::pair(summary.mean, summary.standard_error);
  }
  evaluation.scores.insert(evaluation.scores.begin(), overall.begin(), overall.end());
  evaluation.notes.push_back(fmt::format(
      "labels: {}. {}", forecast_question(timelines),
      timed ? fmt::format("The means and standard errors are over the last {}. Each has its own "
                          "fit, on the labels that were known when it began.",
                          counted(std::ssize(periods), "period"))
            : fmt::format("The means and standard errors are over {}. Each hides a tenth of the "
                          "labels, with their links.",
                          counted(std::ssize(periods), "fold"))));
  return evaluation;
}

}  // namespace graphkeel

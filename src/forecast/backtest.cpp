#include "forecast/backtest.hpp"

#include <algorithm>
#include <optional>

#include "forecast/features/label_rule.hpp"
#include "labels/label_scores.hpp"
#include "learn/statistics/metrics.hpp"

namespace graphkeel {
namespace {

double column_mean(ConstView answers, Index column) {
  double sum = 0;
  for (Index i = 0; i < answers.rows; ++i) sum += answers(i, column);
  return sum / static_cast<double>(answers.rows);
}

double label_mean(std::span<const float> labels) {
  return column_mean({labels.data(), std::ssize(labels), 1}, 0);
}

/// The answer that knows only these labels.
Array<float> usual_answer(std::span<const float> labels, Id classes) {
  Array<float> answer(classes);
  if (classes > 0) {
    for (const float label : labels)
      answer[std::lround(label)] += 1 / static_cast<float>(labels.size());
    return answer;
  }
  Array<float> sorted(labels.begin(), labels.end());
  std::ranges::sort(sorted);
  return {static_cast<float>(label_mean(labels)), sorted[sorted.size() / 2], NAN, NAN};
}

}  // namespace

std::vector<std::pair<std::string, double>> forecast_metrics(ConstView answers,
                                                             std::span<const float> labels,
                                                             Id classes) {
  const auto count = static_cast<double>(labels.size());
  if (classes == 2) {
    std::array<Array<float>, 2> chances;
    for (Index i = 0; i < answers.rows; ++i)
      chances[labels[i] > 0 ? 1 : 0].push_back(answers(i, 1));
    const bool has_both = !chances[0].empty() && !chances[1].empty();
    return {{"AUC", has_both ? auc(chances[1], chances[0]) : NAN},
            {"average precision", has_both ? average_precision(chances[1], chances[0]) : NAN}};
  }
  double right = 0;
  double error = 0;
  for (Index i = 0; i < answers.rows; ++i) {
    const float* row = answers.row(i);
    if (classes > 0) {
      right += std::max_element(row, row + classes) - row == std::lround(labels[i]) ? 1 : 0;
    } else {
      right += row[kLow] <= labels[i] && labels[i] <= row[kHigh] ? 1 : 0;
      error += std::abs(row[kMedian] - labels[i]);
    }
  }
  if (classes > 0) return {{"accuracy", right / count}};
  return {{"mean error", error / count},
          {"R²", QuantityScores(labels, columns_of(answers, kExpected, 1)).r2},
          {"coverage", std::isnan(answers(0, kLow)) ? NAN : right / count}};
}

BacktestPeriod score_period(const Examples& examples, std::span<const NamedAnswers> entrants,
                            Index begin, Index end) {
  const Id classes = examples.classes.size();
  const auto labels = std::span(examples.labels).subspan(begin, end - begin);
  BacktestPeriod period{examples.questions.times[begin], examples.questions.times[end - 1],
                        end - begin, NAN, NAN};
  for (const NamedAnswers& entrant : entrants)
    period.scores.push_back(
        forecast_metrics(entrant.answers.view().slice(begin, end - begin), labels, classes)[0]
            .second);
  if (classes > 2) return period;
  period.true_mean = label_mean(labels);
  period.forecast_mean = column_mean(entrants[0].answers.view().slice(begin, end - begin),
                                     classes == 2 ? 1 : kExpected);
  return period;
}

Array<Index> period_starts(std::span<const double> times, Index most) {
  constexpr Index kFewCases = 30;
  const Index count = std::ssize(times);
  most = std::clamp<Index>(count / kFewCases, 1, most);
  Array<Index> starts = {0};
  for (Index k = 1; k < most; ++k) {
    const Index start = std::ranges::lower_bound(times, times[k * count / most]) - times.begin();
    if (start > starts.back()) starts.push_back(start);
  }
  starts.push_back(count);
  return starts;
}

NamedAnswers last_period_answers(Timelines& timelines, const Questions& questions,
                                 std::span<const float> trained, Id classes) {
  const Database& database = timelines.database();
  const DataTable* known = database.label_table();
  Array<float> lasts(questions.size(), NAN);
  if (known == nullptr) {
    const LabelRule rule(timelines);
    for (Index i = 0; i < questions.size(); ++i)
      lasts[i] = rule.label(questions.rows[i], questions.times[i] - database.labels().horizon,
                            questions.times[i]);
  } else if (!known->timeless) {
    const KeyPath path = {database.labels().of_links() ? database.link_ends()[0]->column
                                                       : known->keys[0].column};
    const bool of_nodes = database.subject().kind == DataTable::Kind::nodes;
    const Array<Id> keys = database.follow(questions, of_nodes ? KeyPath() : path);
    const Timeline& labels = timelines.of({known->name, path});
    for (Index i = 0; i < questions.size(); ++i) {
      if (const auto rows = labels.before(keys[i], questions.times[i]); !rows.empty())
        lasts[i] = database.labels().values[rows.back()];
    }
  }
  const Array<float> usual = usual_answer(trained, classes);
  Matrix answers(questions.size(), std::ssize(usual));
  for (Index i = 0; i < questions.size(); ++i) {
    if (std::isnan(lasts[i])) {
      std::ranges::copy(usual, answers.row(i));
    } else if (classes > 0) {
      answers(i, std::lround(lasts[i])) = 1;
    } else {
      std::ranges::copy(std::array{lasts[i], lasts[i], NAN, NAN}, answers.row(i));
    }
  }
  return {database.subject().timeless ? "the usual label" : kLastPeriodBaseline,
          std::move(answers)};
}

std::string simple_baseline_name(const Database& database) {
  return database.subject().timeless ? "the ends' counts and means" : kRfmBaseline;
}

}  // namespace graphkeel

// An Evaluation as a table, as text and as JSON.
#include <algorithm>
#include <cmath>
#include <cstring>
#include <nlohmann/json.hpp>

#include "core/errors.hpp"
#include "core/text.hpp"
#include "evaluate/eval_split.hpp"
#include "evaluate/rolling_backtest.hpp"
#include "graphkeel/evaluate.hpp"

namespace graphkeel {
namespace {

template <class T>
Column column_of(const char* name, const std::vector<Score>& scores, T Score::*field) {
  std::vector<T> values;
  for (const Score& score : scores) values.push_back(score.*field);
  return {name, std::move(values)};
}

/// The scores of one task at one level of noise: a row for each method, a column for each metric.
std::string describe_block(std::span<const Score> scores) {
  const Score& first = scores.front();
  std::vector<std::vector<std::string>> rows = {{first.task}};
  if (first.noise > 0) rows[0][0] += fmt::format(", noise {}", first.noise);
  for (const Score& score : scores) {
    if (score.metric == first.metric) {
      rows.push_back({score.baseline ? fmt::format("  {} (untrained)", score.method)
                                     : fmt::format("  {} (dim {})", score.method, score.dim)});
    }
    if (rows.size() == 2) rows[0].push_back(score.metric);
    rows.back().push_back(fmt::format("{:.3f}", score.mean));
    if (!std::isnan(score.standard_error))
      rows.back().back() += fmt::format(" ± {:.3f}", score.standard_error);
  }
  return aligned(rows);
}

/// The scores of each relation: a row for each, and a column for each method and metric.
std::string describe_relations(std::span<const Score> scores) {
  std::vector<std::vector<std::string>> rows = {{"links, by relation"}};
  for (std::size_t k = 0; k < scores.size(); ++k) {
    const Score& score = scores[k];
    if (k == 0 || score.task != scores[k - 1].task || score.noise != scores[k - 1].noise) {
      rows.push_back({"  " + score.task.substr(std::strlen(kRelationTask))});
      if (score.noise > 0) rows.back()[0] += fmt::format(", noise {}", score.noise);
    }
    if (rows.size() == 2) rows[0].push_back(score.method + " " + score.metric);
    rows.back().push_back(fmt::format("{:.3f}", score.mean));
  }
  return aligned(rows);
}

/// The means over the periods, and then a row for each period with its main metric.
std::string describe_backtest(std::span<const Score> scores) {
  std::vector<std::vector<std::string>> means = {{"labels"}};
  std::vector<std::vector<std::string>> periods = {{scores[0].metric + ", by period"}};
  const auto figure = [](double value) {
    return std::isnan(value) ? "-" : fmt::format("{:.3f}", value);
  };
  for (const Score& score : scores) {
    if (score.task.starts_with(kPeriodTask)) {
      if (!score.baseline) periods.push_back({"  " + score.task.substr(std::strlen(kPeriodTask))});
      if (periods.size() == 2) periods[0].push_back(score.method);
      periods.back().push_back(figure(score.mean));
      continue;
    }
    if (score.metric == scores[0].metric) means.push_back({"  " + score.method});
    if (means.size() == 2) means[0].push_back(score.metric);
    means.back().push_back(figure(score.mean) + (std::isnan(score.standard_error)
                                                     ? ""
                                                     : " ± " + figure(score.standard_error)));
  }
  return aligned(means) + "\n" + aligned(periods) + "\n";
}

}  // namespace

Table Evaluation::table() const {
  std::vector<Index> seeds;
  for (const Score& score : scores) seeds.push_back(std::ssize(score.runs));
  return {{column_of("task", scores, &Score::task),
           column_of("noise", scores, &Score::noise),
           column_of("method", scores, &Score::method),
           column_of("dim", scores, &Score::dim),
           column_of("metric", scores, &Score::metric),
           column_of("mean", scores, &Score::mean),
           column_of("standard_error", scores, &Score::standard_error),
           {"seeds", std::move(seeds)}}};
}

std::string Evaluation::describe() const {
  if (!scores.empty() && scores.back().task.starts_with(kPeriodTask))
    return describe_backtest(scores) + join(notes, "\n") + "\n";
  std::string text;
  for (auto first = scores.begin(); first != scores.end();) {
    const bool by_relation = first->task.starts_with(kRelationTask);
    const auto last = std::find_if(first, scores.end(), [&](const Score& s) {
      return by_relation ? !s.task.starts_with(kRelationTask)
                         : s.task != first->task || s.noise != first->noise;
    });
    text += (by_relation ? describe_relations : describe_block)({first, last}) + "\n";
    first = last;
  }
  if (!scores.empty() && scores[0].runs.size() > 1)
    text += fmt::format("Means ± standard errors over {} seeds.\n", scores[0].runs.size());
  for (const std::string& note : notes) text += note + "\n";
  return text;
}

std::string Evaluation::json() const {
  nlohmann::ordered_json all = {{"scores", nlohmann::json::array()}, {"notes", notes}};
  for (const Score& s : scores) {
    all["scores"].push_back({{"task", s.task},
                             {"noise", s.noise},
                             {"method", s.method},
                             {"baseline", s.baseline},
                             {"dim", s.dim},
                             {"metric", s.metric},
                             {"mean", s.mean},
                             {"standard_error", s.standard_error},
                             {"runs", s.runs}});
  }
  return all.dump(1);
}

}  // namespace graphkeel

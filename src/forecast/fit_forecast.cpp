#include "forecast/fit_forecast.hpp"

#include <algorithm>

#include "core/journal.hpp"
#include "device/mpi/shared_work.hpp"
#include "forecast/features/feature_fill.hpp"
#include "forecast/reasons.hpp"

namespace graphkeel {
namespace {

constexpr Index kMaxFeatureCells = 400'000'000;

/// A random part of them, if all would not fit.
Examples at_most(Examples examples, Index most) {
  if (examples.size() <= most) return examples;
  Array<Id> kept = all_ids(examples.size());
  Random(0, "forecast examples").shuffle(kept);
  kept.resize(most);
  std::ranges::sort(kept);
  return examples.at(kept);
}

/// Links without times get their features from the other folds, and never from the tune rows.
void fill_examples(Timelines& timelines, const FeaturePlan& plan, const Examples& examples,
                   RowSplit split, ColumnRange out, const Context& context) {
  const Index blocks = std::ssize(plan.blocks);
  if (examples.folds.empty()) {
    return share_rows(context, out.matrix, [&](Share share) {
      fill_features(
          timelines, plan, blocks,
          examples.questions.at(all_ids(share.first + share.count, static_cast<Id>(share.first))),
          {out.matrix.slice(share.first, share.count), out.first}, context);
    });
  }
  Array<Index> starts;
  for (Index row = 0; row < split.trained; ++row) {
    if (row == 0 || examples.folds[row] != examples.folds[row - 1]) starts.push_back(row);
  }
  starts.insert(starts.end(), {split.tuned, examples.size()});
  const auto tune = std::span(examples.sources).subspan(split.tuned);
  context.for_each(std::ssize(starts) - 1, 1, [&](Index k) {
    Array<Id> hidden(examples.sources.begin() + starts[k],
                     examples.sources.begin() + starts[k + 1]);
    hidden.insert(hidden.end(), tune.begin(), tune.end());
    const Database rest = timelines.database().without(hidden);
    Timelines own(rest);
    fill_features(own, plan, blocks,
                  examples.questions.at(all_ids(starts[k + 1], static_cast<Id>(starts[k]))),
                  {out.matrix.slice(starts[k], starts[k + 1] - starts[k]), out.first}, context);
  });
}

/// Longer than nearly any pause between the labels that it learned from.
double label_patience(std::span<const double> times, double horizon) {
  Array<double> gaps = {0};
  for (std::size_t k = 1; k < times.size(); ++k) {
    if (times[k] > times[k - 1]) gaps.push_back(times[k] - times[k - 1]);
  }
  std::ranges::sort(gaps);
  return std::max({2 * gaps[gaps.size() * 19 / 20], horizon, (times.back() - times.front()) / 100});
}

double usual_lead(const Database& database, const Questions& questions) {
  if (database.subject().kind == DataTable::Kind::nodes || database.labels().of_links()) return 0;
  Array<double> leads;
  for (Index i = 0; i < questions.size(); ++i)
    leads.push_back(database.subject().time(questions.rows[i]) - questions.times[i]);
  std::ranges::nth_element(leads, leads.begin() + std::ssize(leads) / 2);
  return leads[leads.size() / 2];
}

}  // namespace

FittedForecast fit_forecast(Timelines& timelines, Examples examples, const ForecastOptions& options,
                            const Context& context) {
  constexpr double kWorthwhile = 0.96;  // of a ridge's loss, for past labels to get a stack
  constexpr float kDecisive = 0.4F;     // of the importance
  constexpr Index kFewestColumns = 300;
  const Database& database = timelines.database();
  const double horizon = database.labels().horizon;
  std::optional<Phase> phase(std::in_place, context.trace(), "features");
  FeaturePlanConfig limits;
  limits.max_columns =
      std::clamp(kMaxFeatureCells / examples.size(), kFewestColumns, limits.max_columns);
  TableColumns late = late_columns(timelines, examples.questions.times.back());
  FeaturePlan plan = plan_features(timelines, examples.questions.times, late, limits);
  std::vector<FeatureName> names = feature_names(database, plan.blocks);
  if (examples.folds.empty())
    examples = at_most(std::move(examples), kMaxFeatureCells / (std::ssize(names) + 1));
  const RowSplit split = split_by_time(examples, database);
  WordModel words(database, examples, late);
  auto next = names.begin();
  for (const std::string& title : words.titles(examples.classes))
    next = names.insert(next, {title, title}) + 1;
  Matrix features(examples.size(), std::ssize(names));
  words.fit(database, examples, split.trained, context);
  words.fill(database, examples.questions.rows, {features, 0});
  words.fit(database, examples, examples.size(), context);
  fill_examples(timelines, plan, examples, split, {features, words.width()}, context);

  phase.emplace(context.trace(), "stack");
  const Id classes = examples.classes.size();
  const ForecastStackConfig config = ForecastStackConfig::at(options.effort, examples.size());
  const StackFitter fitter(features, examples.labels, classes, split, options.seed, config,
                           context);
  const Index width =
      words.width() +
      std::ssize(feature_names(database, std::span(plan.blocks).first(plan.first_of_labels)));
  Array<Id> simple_columns = all_ids(width);
  std::erase_if(simple_columns, [&](Id j) { return !names[j].is_simple; });
  std::optional<FittedStack> plain;
  std::optional<FittedStack> simple;
  std::optional<FittedStack> with_labels;
  const Index all = features.cols();
  double loss_with_labels = INFINITY;
  const auto fit_stack = [&](const char* step, Index columns) {
    std::optional<FittedStack> stack;
    resumable(
        context, step, [&] { stack = fitter.fit(columns, all_ids(columns), options.with_trees); },
        [&] { return stack->tensors(); },
        [&](const Tensors& saved) { stack = FittedStack::from(saved, columns, classes); });
    return stack;
  };
  context.beside([&] { plain = fit_stack("forecast/plain", width); },
                 [&] {
                   simple = fitter.fit(width, simple_columns, false);
                   if (all > width) loss_with_labels = fitter.ridge_loss(all_ids(all));
                 });
  if (loss_with_labels < kWorthwhile * plain->ridge_loss)
    with_labels = fit_stack("forecast/with_labels", all);
  if (with_labels && with_labels->loss >= plain->loss) with_labels.reset();
  if (!with_labels) plan.blocks.resize(plan.first_of_labels, {FeatureBlockSpec::Kind::own});

  const Array<double>& times = examples.questions.times;
  FittedForecast fitted{
      {.plan = std::move(plan),
       .words = std::move(words),
       .classes = examples.classes,
       .stack = std::move(plain->stack),
       .label_patience = label_patience(times, horizon),
       .learned_until = examples.folds.empty() ? times.back() + horizon : -INFINITY,
       .lead = usual_lead(database, examples.questions),
       .stops_at_own_time = database.subject().outcomes.size() > 0 &&
                            !database.labels().of_links() && !database.asks_after_events()},
      std::move(simple->stack),
      split,
      examples.at(all_ids(examples.size(), static_cast<Id>(split.tuned)))};
  fitted.left_out = std::move(late);
  if (with_labels) fitted.head.with_labels = std::move(with_labels->stack);
  fitted.answers.push_back({"model", std::move((with_labels ? with_labels : plain)->held)});
  fitted.answers.push_back({simple_baseline_name(database), std::move(simple->held)});
  fitted.answers.push_back(last_period_answers(
      timelines, fitted.held.questions, std::span(examples.labels).first(split.trained), classes));
  const Reasons reasons(std::move(names));
  const ConstView of_held = features.view().slice(split.tuned, fitted.held.size());
  fitted.importance = reasons.importance(fitted.head.stack, of_held, fitted.held.labels);
  if (!fitted.importance.empty() && fitted.importance[0].first.is_undated &&
      fitted.importance[0].second > kDecisive)
    fitted.decisive_column = fitted.importance[0].first.family;
  if (with_labels)
    fitted.importance = reasons.importance(*fitted.head.with_labels, of_held, fitted.held.labels);
  return fitted;
}

std::vector<NamedAnswers> answers_beside_baselines(const FittedForecast& fitted,
                                                   Timelines& timelines, const Questions& questions,
                                                   std::span<const float> trained,
                                                   const Context& context) {
  std::vector<NamedAnswers> all;
  for (const NamedAnswers& entrant : std::span(fitted.answers).first(2))
    all.push_back({entrant.name, Matrix(questions.size(), entrant.answers.cols())});
  fitted.head.for_features(timelines, questions, context,
                           [&](Index i, const float* features, const ForecastStack& stack) {
                             stack.answer(features, all[0].answers.row(i));
                             fitted.simple.answer(features, all[1].answers.row(i));
                           });
  all.push_back(last_period_answers(timelines, questions, trained, fitted.head.classes.size()));
  return all;
}

}  // namespace graphkeel

#include "forecast/forecast_head.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "forecast/features/feature_fill.hpp"
#include "formats/file/name_tensors.hpp"

namespace graphkeel {
namespace {

/// Whether a label became known within `patience` before each time.
Array<bool> has_fresh_labels(Timelines& timelines, std::span<const double> times, double patience) {
  Array<bool> fresh(times.size());
  const DataTable* labels = timelines.database().label_table();
  if (labels == nullptr) return fresh;
  const Array<Id>& order = timelines.order_of(*labels);
  for (std::size_t i = 0; i < times.size(); ++i) {
    const auto next =
        std::ranges::lower_bound(order, times[i], {}, [&](Id row) { return labels->times[row]; });
    fresh[i] = next != order.begin() && times[i] - labels->times[next[-1]] <= patience;
  }
  return fresh;
}

}  // namespace

ForecastHead ForecastHead::from(const Tensors& saved, const Database& database) {
  FeaturePlan plan = FeaturePlan::from(saved);
  WordModel words(saved.under("words/"));
  const Names classes = get_names(saved, "classes");
  if (classes.size() == 1 || (words.width() > 0 && database.labels().of_links()))
    fail("The tensors 'classes' and 'words' do not describe a forecast.");
  const auto stack_of = [&](const char* name, Index blocks) {
    const auto names = graphkeel::feature_names(database, std::span(plan.blocks).first(blocks));
    return ForecastStack::from(saved.under(name), words.width() + std::ssize(names),
                               classes.size());
  };
  ForecastStack stack = stack_of("stack/", plan.first_of_labels);
  std::optional<ForecastStack> with_labels;
  if (plan.first_of_labels < std::ssize(plan.blocks))
    with_labels = stack_of("with_labels/", std::ssize(plan.blocks));
  const auto times = saved.span<double>("times", 3);
  return {std::move(plan),
          std::move(words),
          classes,
          std::move(stack),
          std::move(with_labels),
          times[0],
          times[1],
          times[2],
          saved.span<std::uint8_t>("stops_at_own_time", 1)[0] != 0};
}

Tensors ForecastHead::tensors() const {
  Tensors saved = plan.tensors();
  saved.merge(words.tensors(), "words/");
  put_names(saved, "classes", classes);
  saved.merge(stack.tensors(), "stack/");
  if (with_labels) saved.merge(with_labels->tensors(), "with_labels/");
  saved.set("times", Array{label_patience, learned_until, lead});
  saved.set("stops_at_own_time", Array<std::uint8_t>{stops_at_own_time});
  return saved;
}

std::vector<FeatureName> ForecastHead::feature_names(const Database& database) const {
  std::vector<FeatureName> names;
  for (const std::string& title : words.titles(classes)) names.push_back({title, title});
  std::ranges::move(graphkeel::feature_names(database, plan.blocks), std::back_inserter(names));
  return names;
}

void ForecastHead::for_features(Timelines& timelines, const Questions& questions,
                                const Context& context, const Visit& visit) const {
  constexpr Index kMaxCells = 100'000'000;
  const Database& database = timelines.database();
  const Index width = std::ssize(feature_names(database));
  if (width != (with_labels ? *with_labels : stack).scaling.width())
    fail("The tables have other times or directions than those that the model was fitted on.");
  const Index step = kMaxCells / (width + 1);
  for (Index first = 0; first < questions.size(); first += step) {
    Questions some =
        questions.at(all_ids(std::min(questions.size(), first + step), static_cast<Id>(first)));
    for (Index i = 0; i < some.size() && stops_at_own_time; ++i)
      some.times[i] = std::min(some.times[i], database.subject().time(some.rows[i]));
    const Array<bool> fresh = with_labels ? has_fresh_labels(timelines, some.times, label_patience)
                                          : Array<bool>(some.size());
    Matrix features(some.size(), width);
    words.fill(database, some.rows, {features, 0});
    const bool reads_labels = std::ranges::count(fresh, true) > 0;
    fill_features(timelines, plan, reads_labels ? std::ssize(plan.blocks) : plan.first_of_labels,
                  some, {features, words.width()}, context);
    context.for_each(some.size(), 256, [&](Index i) {
      visit(first + i, features.row(i), fresh[i] ? *with_labels : stack);
    });
  }
}

// A link without direction is asked from both ends, so that its answer is one.
Matrix ForecastHead::answers(Timelines& timelines, const Questions& questions,
                             const Context& context) const {
  const Index count = questions.size();
  Questions asked = questions;
  for (Index i = 0; i < count && timelines.database().is_symmetric(); ++i) {
    asked.ends.push_back(reversed(questions.ends[i]));
    asked.times.push_back(questions.times[i]);
    asked.rows.clear();
  }
  Matrix all(asked.size(), stack.answer_width());
  for_features(timelines, asked, context,
               [&](Index i, const float* features, const ForecastStack& own) {
                 own.answer(features, all.row(i));
               });
  if (asked.size() == count) return all;
  Matrix means(count, all.cols());
  for (Index i = 0; i < count; ++i) {
    for (Index k = 0; k < all.cols(); ++k) means(i, k) = (all(i, k) + all(count + i, k)) / 2;
  }
  return means;
}

}  // namespace graphkeel

#include "forecast/examples.hpp"

#include <algorithm>

#include "core/errors.hpp"
#include "core/permutation.hpp"
#include "core/text.hpp"
#include "forecast/features/label_rule.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {
namespace {

constexpr Index kFewestExamples = 10;
constexpr Id kLinkFolds = 10;

void require_enough(const Examples& examples) {
  if (examples.size() < 2 * kFewestExamples)
    fail("A fit needs at least {} labels, and has {}.", 2 * kFewestExamples, examples.size());
}

/// All the rows of a pair of nodes share a fold, so that none gives another's label away.
Examples dealt_into_folds(Examples examples, const Database& database) {
  const HashRng draw(CounterRng{0, stream_key("link folds")});
  examples.sources = all_ids(examples.size());
  for (const Pair given : examples.questions.ends) {
    const Pair ends = database.is_symmetric() ? ordered(given) : given;
    examples.folds.push_back(
        static_cast<Id>(to_below(draw(draw(ends.first) + Index{ends.second}), kLinkFolds)));
  }
  Array<Id> order = all_ids(examples.size());
  std::ranges::stable_sort(order, {}, [&](Id k) { return examples.folds[k]; });
  return examples.at(order);
}

/// They go back from the last time that a whole horizon follows, and end within a step of the first
/// event. The latest is last.
Array<double> cut_offs_of(Timelines& timelines, const LabelRule& rule, const Population& population,
                          const CutOffConfig& config) {
  constexpr double kDay = 86'400;
  const Database& database = timelines.database();
  const double horizon = database.labels().horizon;
  double first = INFINITY;
  double last = -INFINITY;
  for (const Stream& stream : rule.streams()) {
    const DataTable& table = database.table(stream.table);
    if (const Array<Id>& order = timelines.order_of(table); !order.empty()) {
      first = std::min(first, table.times[order.front()]);
      last = std::max(last, table.times[order.back()]);
    }
  }
  const bool in_days = database.has_calendar() && std::fmod(horizon, kDay) == 0;
  const double tick = in_days ? kDay : database.tick();
  const double end =
      in_days ? std::floor(database.time_after(last) / kDay) * kDay : database.time_after(last);
  const double span = end - horizon - first;
  if (!(span > horizon)) {
    fail(
        "The events run from {} to {}, which is too short for a horizon of {}. They must span more "
        "than two horizons: one to learn from, and one to validate on. Choose a shorter --horizon.",
        database.time_text(first), database.time_text(last), database.span_text(horizon));
  }
  const auto nodes = static_cast<double>(population.at(end - horizon).size());
  const auto count_at = [&](double step) { return span / step; };
  double step = horizon;
  for (const double parts : {2, 3, 4}) {
    const bool is_whole = tick == 0 || std::fmod(horizon / parts, tick) == 0;
    const bool needs_more = count_at(step) < 4 || count_at(horizon / parts) * nodes <=
                                                      static_cast<double>(config.enough_rows);
    if (is_whole && needs_more) step = horizon / parts;
  }
  const double most = std::clamp(static_cast<double>(config.max_rows) / nodes, 12.0,
                                 static_cast<double>(config.max_cut_offs));
  step *= std::ceil(count_at(step) / most);
  Array<double> times;
  for (double back = 0; back * step < span; ++back) times.push_back(end - horizon - back * step);
  std::ranges::reverse(times);
  return times;
}

Examples made_examples(Timelines& timelines, const CutOffConfig& config) {
  const LabelRule rule(timelines);
  const Population population(timelines, /*with_history=*/true);
  const Array<double> times = cut_offs_of(timelines, rule, population, config);
  const double horizon = timelines.database().labels().horizon;
  Examples examples;
  for (const double time : times) {
    Array<Id> nodes = population.at(time);
    if (const Index most = config.max_rows / std::ssize(times); std::ssize(nodes) > most) {
      Random(0, "cut-off nodes", examples.size()).shuffle(nodes);
      nodes.resize(most);
      std::ranges::sort(nodes);
    }
    for (const Id node : nodes) {
      const float label = rule.label(node, time, time + horizon);
      if (!std::isfinite(label)) continue;
      examples.questions.rows.push_back(node);
      examples.questions.times.push_back(time);
      examples.labels.push_back(label);
    }
  }
  if (!rule.gives_numbers()) {
    for (const char* name : {"0", "1"}) examples.classes.add(name);
  }
  return examples;
}

}  // namespace

Examples Examples::at(std::span<const Id> places) const {
  return {questions.at(places), picked(labels, places),
          sources.empty() ? sources : picked(sources, places),
          folds.empty() ? folds : picked(folds, places), classes};
}

Examples examples_of(Timelines& timelines, const CutOffConfig& config) {
  const Database& database = timelines.database();
  const DatedLabels& given = database.labels();
  if (given.rule.empty() && given.rows.empty())
    fail<UsageError>(
        "--horizon needs labels. Give them with --labels, or make them with --predict.");
  Examples examples =
      given.rule.empty() ? Examples{database.labelled(), given.values.copy(), {}, {}, given.classes}
                         : made_examples(timelines, config);
  if (given.rule.empty() && given.active > 0) {
    const Population active(timelines, true);
    Array<Id> kept = all_ids(examples.size());
    std::erase_if(kept, [&](Id k) {
      return !active.has(examples.questions.rows[k], examples.questions.times[k]);
    });
    examples = examples.at(kept);
  }
  require_enough(examples);
  if (std::ranges::count(examples.labels, examples.labels[0]) == examples.size()) {
    const float label = examples.labels[0];
    fail("All {} are {}, so there is nothing to learn.{}", counted(examples.size(), "label"),
         examples.classes.size() > 0 ? excerpt(examples.classes[static_cast<Id>(label)])
                                     : fmt::format("{}", label),
         given.rule.empty() ? "" : " Try another --horizon.");
  }
  return database.subject().timeless ? dealt_into_folds(std::move(examples), database) : examples;
}

// Of the rule's own table, only the part that it counts makes a history. A product that is sold is
// no buyer who may leave.
Population::Population(Timelines& timelines, bool with_history)
    : database_(timelines.database()),
      with_history_(with_history || database_.labels().active > 0) {
  if (!with_history_) return;
  const std::vector<Stream> counted =
      database_.labels().rule.empty() ? std::vector<Stream>() : LabelRule(timelines).streams();
  for (const Stream& stream : database_.streams_of(database_.subject())) {
    const bool is_other_part = std::ranges::count(counted, stream.table, &Stream::table) > 0 &&
                               std::ranges::count(counted, stream) == 0;
    if (!is_other_part && &database_.table(stream.table) != database_.label_table())
      events_.push_back(&timelines.of(stream));
  }
}

bool Population::has(Id node, double time) const {
  const DataTable& table = database_.subject();
  const double active = database_.labels().active;
  if (&database_.tables()[database_.graph().type_of(node)] != &table || table.time(node) > time)
    return false;
  if (!with_history_ || (active == 0 && std::isfinite(table.time(node)))) return true;
  return std::ranges::any_of(events_, [&](const Timeline* events) {
    return !events->between(node, active > 0 ? time - active : -INFINITY, time).empty();
  });
}

Array<Id> Population::at(double time) const {
  Array<Id> nodes = all_ids(database_.graph().size());
  std::erase_if(nodes, [&](Id node) { return !has(node, time); });
  return nodes;
}

Index known_at(const Examples& examples, double horizon, double time) {
  const Array<double>& times = examples.questions.times;
  return std::ranges::partition_point(
             times, [&](double own) { return own < time && own + horizon <= time; }) -
         times.begin();
}

RowSplit split_by_time(const Examples& examples, const Database& database, double share) {
  const Index count = examples.size();
  require_enough(examples);
  const auto wanted = static_cast<Index>((1 - share) * static_cast<double>(count));
  if (!examples.folds.empty()) {
    const Index few = 10'000;  // with more, one fold validates
    const Id fold = examples.folds[count < few ? wanted : count - 1];
    const Index first = std::ranges::lower_bound(examples.folds, fold) - examples.folds.begin();
    if (first < kFewestExamples) fail("The labels are of too few pairs of nodes.");
    return {first, first};
  }
  const Array<double>& times = examples.questions.times;
  const double horizon = database.labels().horizon;
  if (times.front() == times.back()) {
    fail(
        "All labels have the one time {}, so no later ones are left to validate on. Give labels of "
        "several times that span a horizon or more{}.",
        database.time_text(times[0]),
        database.labels().of_links() ? ", or read the links without --time"
                                     : ", or make them with --predict");
  }
  const auto split_at = [&](Index row) {
    return RowSplit{known_at(examples, horizon, times[row]),
                    std::ranges::lower_bound(times, times[row]) - times.begin()};
  };
  // A long horizon leaves few labels before its gap, and the period then starts later.
  RowSplit split = split_at(wanted);
  for (Index row = wanted; split.trained < count / 4 && row < count - kFewestExamples;
       row = std::ranges::upper_bound(times, times[row]) - times.begin())
    split = split_at(row);
  if (split.trained < kFewestExamples) {
    fail(
        "The labels run from {} to {}, and only {} of them {} known, a horizon of {} later, when "
        "the last are asked. Give earlier labels, or a shorter --horizon.",
        database.time_text(times.front()), database.time_text(times.back()), split.trained,
        split.trained == 1 ? "is" : "are", database.span_text(horizon));
  }
  return split;
}

}  // namespace graphkeel

#include "forecast/features/feature_fill.hpp"

#include <algorithm>
#include <cmath>

#include "core/errors.hpp"
#include "core/matrix.hpp"
#include "forecast/features/factorisation.hpp"
#include "forecast/features/feature_names.hpp"
#include "forecast/features/label_rule.hpp"
#include "forecast/features/likeness.hpp"
#include "forecast/features/partners.hpp"
#include "forecast/features/triads.hpp"

namespace graphkeel {
namespace {

/// Rows of one table, each at a time.
struct TimedRows {
  Index size() const { return std::ssize(rows); }

  const DataTable& table;
  std::span<const Id> rows;
  std::span<const double> times;
};

class BlockFiller {
 public:
  BlockFiller(Timelines& timelines, double end, const Context& context)
      : timelines_(timelines), database_(timelines.database()), end_(end), context_(context) {}

  /// Returns the columns that follow the block's.
  ColumnRange fill(const FeatureBlockSpec& block, const TimedRows& asked, ColumnRange out,
                   const TimedRows* seconds = nullptr) {
    using enum FeatureBlockSpec::Kind;
    if (!block.stream.table.empty()) require_leads_to(block.stream, asked.table);
    switch (block.kind) {
      case own:
        fill_own(block, asked, out);
        break;
      case calendar:
      case season:
        fill_dates(block, asked, out);
        break;
      case windows:
        fill_windows(block, asked, out);
        break;
      case tally:
        fill_tally(block, timelines_.of(block.stream), asked.rows, asked.times, out);
        break;
      case latest:
        fill_latest(block, asked, out);
        break;
      case met:
        fill_met(block, asked, out);
        break;
      case partners:
        fill_partners(pair_events(block, asked, {other_table(block), {}, {}}),
                      goes_both_ways(database_, block), out, context_);
        break;
      case pair:
        fill_pair(block, pair_events(block, asked, *seconds), out);
        break;
      case triads:
        require_leads_to({block.stream.table, block.other}, asked.table);
        fill_triads(pair_events(block, asked, *seconds), database_.is_symmetric(), out, context_);
        break;
      case factors:
        fill_factors(pair_events(block, asked, *seconds), out, context_);
        break;
      case likeness:
        fill_likeness(block.values, {&asked.table, &seconds->table}, {asked.rows, seconds->rows},
                      end_, out, context_);
    }
    const DataTable* from = seconds == nullptr ? &asked.table : nullptr;
    return {out.matrix, out.first + std::ssize(feature_names(database_, {&block, 1}, from))};
  }

 private:
  void require_leads_to(const Stream& stream, const DataTable& table) const {
    if (&database_.target_of(database_.table(stream.table), stream.path) != &table)
      fail("The references of '{}' no longer lead to '{}', as they did for the fit.", stream.table,
           table.name);
  }

  void fill_own(const FeatureBlockSpec& block, const TimedRows& asked, ColumnRange out) const {
    const DataTable& table = asked.table;
    const RowValues values(table, block.values);
    const bool has_age = !table.times.empty() && !table.timeless;
    const double clock = clock_of(database_, block);
    context_.for_each(asked.size(), 4096, [&](Index i) {
      const Id row = asked.rows[i];
      std::fill_n(out.row(i), values.width() + (has_age ? 1 : 0), NAN);
      if (row == kNone) return;
      values.write(row, asked.times[i], out.row(i));
      if (has_age && std::isfinite(table.times[row]))
        out.row(i)[values.width()] =
            static_cast<float>((asked.times[i] - table.times[row]) / clock);
    });
  }

  static void fill_dates(const FeatureBlockSpec& block, const TimedRows& asked, ColumnRange out) {
    const auto within = [](double days, double period) {
      return static_cast<float>(days - period * std::floor(days / period));
    };
    for (Index i = 0; i < asked.size(); ++i) {
      const double days = asked.times[i] / 86'400;
      if (block.kind == FeatureBlockSpec::Kind::season) {
        out.row(i)[0] = std::floor(within(days, 365.2425)) + 1;
      } else {
        out.row(i)[0] = 24 * within(days, 1);
        out.row(i)[1] = within(std::floor(days) + 3, 7) + 1;  // 1970 began on a Thursday
      }
    }
  }

  /// A window that began before the first event is unknown.
  void fill_windows(const FeatureBlockSpec& block, const TimedRows& asked, ColumnRange out) {
    const LabelRule rule(timelines_);
    const DataTable& events = database_.table(rule.streams()[0].table);
    const Array<Id>& order = timelines_.order_of(events);
    const double first = order.empty() ? INFINITY : events.times[order[0]];
    context_.for_each(asked.size(), 1024, [&](Index i) {
      for (int back = 0; back < kPastWindows; ++back) {
        const double to = asked.times[i] - back * block.unit;
        out.row(i)[back] = back > 0 && to - block.unit < first
                               ? NAN
                               : rule.label(asked.rows[i], to - block.unit, to);
      }
    });
  }

  void fill_tally(const FeatureBlockSpec& block, const Timeline& events, std::span<const Id> keys,
                  std::span<const double> times, ColumnRange out) const {
    const RowValues values(database_.table(block.stream.table), block.values);
    TallySweep{events,
               tally_columns(block),
               values.width(),
               [&](Id row, double time, float* cells) { values.write(row, time, cells); },
               block.unit,
               clock_of(database_, block),
               [&](std::span<const Id> rows) { values.prefetch(rows); }}
        .fill(keys, times, out, context_);
  }

  const DataTable& other_table(const FeatureBlockSpec& block) const {
    return database_.target_of(database_.table(block.stream.table), block.other);
  }

  void fill_latest(const FeatureBlockSpec& block, const TimedRows& asked, ColumnRange out) {
    const Timeline& events = timelines_.of(block.stream);
    const SharedArray<Id> others = database_.keys_of({block.stream.table, block.other});
    Array<Id> latest(asked.size());
    context_.for_each(asked.size(), 4096, [&](Index i) {
      const std::span<const Id> rows = events.before(asked.rows[i], asked.times[i]);
      latest[i] = rows.empty() ? kNone : others[rows.back()];
    });
    for (const FeatureBlockSpec& inner : block.inner)
      out = fill(inner, {other_table(block), latest, asked.times}, out);
  }

  void fill_met(const FeatureBlockSpec& block, const TimedRows& asked, ColumnRange out) {
    const DataTable& table = database_.table(block.stream.table);
    const Timeline& events = timelines_.of(block.stream);
    const SharedArray<Id> keys = database_.keys_of(block.stream);
    const SharedArray<Id> others = database_.keys_of({block.stream.table, block.other});
    Array<double> needed_until(events.keys(), -INFINITY);
    for (Index i = 0; i < asked.size(); ++i) {
      if (const Id key = asked.rows[i]; key != kNone)
        needed_until[key] = std::max(needed_until[key], asked.times[i]);
    }
    Array<Id> place(table.rows, kNone);
    Array<Id> met;
    Array<double> then;
    for (const Id row : timelines_.order_of(table)) {
      if (keys[row] == kNone || table.times[row] >= needed_until[keys[row]]) continue;
      place[row] = static_cast<Id>(met.size());
      met.push_back(others[row]);
      then.push_back(table.timeless ? database_.now() : table.times[row]);
    }
    const std::vector<FeatureName> names =
        feature_names(database_, block.inner, &other_table(block));
    const Index width = std::ssize(names);
    Matrix values(std::ssize(met), width);
    ColumnRange next{values, 0};
    for (const FeatureBlockSpec& inner : block.inner)
      next = fill(inner, {other_table(block), met, then}, next);
    const auto write = [&](Id row, double /*time*/, float* cells) {
      const float* own = values.row(place[row]);
      for (Index j = 0; j < width; ++j)
        cells[j] = names[j].is_amount ? std::log(1 + own[j]) : own[j];
    };
    TallySweep{
        events, tally_columns(TallyDetail::means, Array<bool>(width)), width, write, block.unit, 1}
        .fill(asked.rows, asked.times, out, context_);
  }

  PairEvents pair_events(const FeatureBlockSpec& block, const TimedRows& firsts,
                         const TimedRows& seconds) {
    const DataTable& table = database_.table(block.stream.table);
    const Stream other{table.name, block.other};
    require_leads_to(other, seconds.table);
    Array<float> values;
    if (block.kind != FeatureBlockSpec::Kind::pair && !block.values.empty()) {
      const RowValues reader(table, block.values);
      values.resize(table.rows);
      for (Id row = 0; row < table.rows; ++row) reader.write(row, table.times[row], &values[row]);
    }
    return {firsts.rows,
            seconds.rows,
            firsts.times,
            database_.keys_of(block.stream),
            database_.keys_of(other),
            timelines_.of(block.stream),
            timelines_.of(other),
            timelines_.order_of(table),
            table,
            std::move(values)};
  }

  /// The key of an event is the number of its pair among those that are asked about.
  void fill_pair(const FeatureBlockSpec& block, const PairEvents& events, ColumnRange out) const {
    std::vector<Array<Id>> asked(events.by_source.keys());
    for (std::size_t i = 0; i < events.firsts.size(); ++i) {
      if (events.firsts[i] != kNone && events.seconds[i] != kNone)
        asked[events.firsts[i]].push_back(static_cast<Id>(i));
    }
    Array<Id> of_questions(events.firsts.size(), kNone);
    Array<Id> of_events(events.table.rows, kNone);
    Array<Id> of_second(events.by_target.keys(), kNone);
    Id pairs = 0;
    for (Id first = 0; first < std::ssize(asked); ++first) {
      if (asked[first].empty()) continue;
      for (const Id i : asked[first]) {
        Id& number = of_second[events.seconds[i]];
        of_questions[i] = number = number == kNone ? pairs++ : number;
      }
      for (const Id row : events.by_source.rows(first)) {
        if (events.targets[row] != kNone) of_events[row] = of_second[events.targets[row]];
      }
      for (const Id i : asked[first]) of_second[events.seconds[i]] = kNone;
    }
    fill_tally(block, Timeline(of_events, pairs, events.order, events.table.times), of_questions,
               events.times, out);
  }

  Timelines& timelines_;
  const Database& database_;
  double end_;
  const Context& context_;
};

}  // namespace

void fill_features(Timelines& timelines, const FeaturePlan& plan, Index blocks,
                   const Questions& questions, ColumnRange out, const Context& context) {
  const Database& database = timelines.database();
  BlockFiller filler(timelines, plan.end, context);
  std::map<KeyPath, Array<Id>> rows;
  const auto rows_at = [&](const KeyPath& path) {
    if (!rows.contains(path)) rows[path] = database.follow(questions, path);
    return TimedRows{database.target_of(database.subject(), path), rows[path], questions.times};
  };
  for (const FeatureBlockSpec& block : std::span(plan.blocks).first(blocks)) {
    const TimedRows seconds = rows_at(block.partner);
    out = filler.fill(block, rows_at(block.anchor), out, &seconds);
  }
}

}  // namespace graphkeel

#include "forecast/features/tally.hpp"

#include <algorithm>
#include <cmath>

namespace graphkeel {
namespace {

constexpr int kLives = std::ssize(kHalfLives);
constexpr std::size_t kPrefetchedRows = 64;

/// 0.5 ^ (span / half-life) for each. One is the fourth power of the next.
std::array<double, kLives> decays_over(double units) {
  std::array<double, kLives> decays;
  decays[kForever] = 1;
  double decay = std::exp2(-units / kHalfLives[kForever - 1]);
  for (int life = kForever - 1; life >= 0; --life) {
    decays[life] = decay = decay < 1e-70 ? 0 : decay;  // denormal numbers are slow
    decay = decay * decay * decay * decay;
  }
  return decays;
}

/// What is known of one key after some of its visits.
class TallyState {
 public:
  explicit TallyState(const TallySweep& tally)
      : tally_(tally),
        stride_(2 * tally.width + 1),
        sums_((kLives + 1) * stride_),
        values_(tally.width),
        extremes_(tally.width) {
    for (int life = 0; life < kLives; ++life) {
      if (life == kForever || std::ranges::count(tally.columns, life, &TallyColumn::life) > 0)
        lives_.push_back(life);
    }
  }

  void clear() {
    std::ranges::fill(sums_, 0);
    std::ranges::fill(extremes_, Extremes());
    visits_ = 0;
    first_ = last_ = gap_ = NAN;
  }

  void add_visit(std::span<const Id> rows, double time) {
    const Index width = tally_.width;
    double* visit = totals(kLives);
    std::fill_n(visit, stride_, 0);
    visit[2 * width] = static_cast<double>(rows.size());
    for (std::size_t k = 0; k < rows.size() && width > 0; ++k) {
      tally_.write_values(rows[k], time, values_.data());
      for (Index j = 0; j < width; ++j) {
        const bool is_known = !std::isnan(values_[j]);
        visit[j] += is_known ? values_[j] : 0;
        visit[width + j] += is_known ? 1 : 0;
        if (!is_known) continue;
        Extremes& own = extremes_[j];
        own = {own.squares + double{values_[j]} * values_[j], std::min(own.least, values_[j]),
               std::max(own.largest, values_[j])};
      }
    }
    gap_ = time - std::exchange(last_, time);
    if (visits_++ == 0) first_ = time;
    const auto decays = decays_over(visits_ > 1 ? gap_ / tally_.unit : 0);
    for (const int life : lives_) {
      double* own = totals(life);
      for (Index j = 0; j < stride_; ++j) own[j] = own[j] * decays[life] + visit[j];
    }
  }

  void write(double time, float* out) {
    const auto decays = decays_over(visits_ > 0 ? (time - last_) / tally_.unit : 0);
    const double mean_gap = visits_ > 1 ? (last_ - first_) / (visits_ - 1) : NAN;
    const double per_time = visits_ > 0 ? tally_.clock / (time - first_ + tally_.unit) : 0;
    const Index count = stride_ - 1;
    const auto of = [&](const TallyColumn& column) -> double {
      const auto [statistic, life, value] = column;
      switch (statistic) {
        case Statistic::recency:
          return (time - last_) / tally_.clock;
        case Statistic::age:
          return (time - first_) / tally_.clock;
        case Statistic::visits:
          return visits_;
        case Statistic::last_gap:
          return gap_ / tally_.clock;
        case Statistic::mean_gap:
          return mean_gap / tally_.clock;
        case Statistic::overdue:
          return (time - last_) / mean_gap;
        case Statistic::count:
          return totals(life)[count] * decays[life];
        case Statistic::pace:
          return totals(kForever)[count] * per_time;
        case Statistic::mean:
          return mean(life, value);
        case Statistic::sum:
          return totals(life)[value] * decays[life];
        case Statistic::sum_pace:
          return totals(kForever)[value] * per_time;
        case Statistic::last:
          return mean(kLives, value);
        case Statistic::spread:
          return std::sqrt(
              std::max(extremes_[value].squares / totals(kForever)[tally_.width + value] -
                           std::pow(mean(kForever, value), 2),
                       0.0));
        case Statistic::least:
          return std::isinf(extremes_[value].least) ? NAN : extremes_[value].least;
        case Statistic::largest:
          return std::isinf(extremes_[value].largest) ? NAN : extremes_[value].largest;
        case Statistic::trend:
          return mean(kShortLife, value) - mean(kForever - 1, value);
      }
      return NAN;
    };
    for (const TallyColumn& column : tally_.columns) {
      const double value = of(column);
      *out++ = static_cast<float>(std::abs(value) < 1e-20 ? 0 : std::clamp(value, -1e30, 1e30));
    }
  }

 private:
  /// The sum of each value, the count of each where it is known, and the count of the events. Those
  /// after the last half-life's are the last visit's.
  double* totals(int life) { return sums_.data() + life * stride_; }
  double mean(int life, Id value) {
    const double known = totals(life)[tally_.width + value];
    return known > 1e-200 ? totals(life)[value] / known : NAN;
  }

  const TallySweep& tally_;
  Index stride_;
  Array<int> lives_;
  Array<double> sums_;
  Array<float> values_;
  struct Extremes {
    double squares = 0;
    float least = INFINITY;
    float largest = -INFINITY;
  };
  Array<Extremes> extremes_;
  double visits_ = 0;
  double first_ = NAN;
  double last_ = NAN;
  double gap_ = NAN;
};

}  // namespace

std::vector<TallyColumn> tally_columns(TallyDetail detail, const Array<bool>& is_flag) {
  using enum Statistic;
  std::vector<TallyColumn> columns;
  std::vector<TallyColumn> of_flag;
  std::vector<TallyColumn> of_number;
  switch (detail) {
    case TallyDetail::full:
      columns = {{recency},  {age},      {visits},   {last_gap}, {mean_gap}, {overdue},
                 {count, 0}, {count, 1}, {count, 2}, {count, 3}, {count},    {pace}};
      of_number = of_flag = {{mean, 0}, {mean, 1}, {mean, 2},  {mean, 3}, {mean}, {sum, 1},
                             {sum, 2},  {sum},     {sum_pace}, {last},    {trend}};
      of_number.insert(of_number.end(), {{sum, 3}, {spread}, {least}, {largest}});
      break;
    case TallyDetail::brief:
      columns = {{recency}, {count, kShortLife}, {count}};
      of_number = of_flag = {{mean, kShortLife}};
      break;
    case TallyDetail::means:
      of_number = of_flag = {{mean, kShortLife}};
      break;
    case TallyDetail::timeless:
      columns = {{count}};
      of_number = of_flag = {{mean}, {sum}};
  }
  for (Id value = 0; value < std::ssize(is_flag); ++value) {
    for (const TallyColumn& column : is_flag[value] ? of_flag : of_number)
      columns.push_back({column.statistic, column.life, value});
  }
  return columns;
}

void TallySweep::fill(std::span<const Id> keys, std::span<const double> times, ColumnRange out,
                      const Context& context) const {
  TallyState empty(*this);
  Array<float> blank(columns.size());
  empty.write(0, blank.data());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    if (keys[i] == kNone) std::ranges::copy(blank, out.row(static_cast<Index>(i)));
  }
  const Timeline asked(keys, events.keys(), in_time_order(times), times);
  context.for_chunks(
      events.keys(), chunk_count(events.keys() + 1, 256), [&](Index begin, Index end) {
        TallyState state(*this);
        for (auto key = static_cast<Id>(begin); key < end; ++key) {
          if (asked.rows(key).empty()) continue;
          state.clear();
          const std::span<const double> when = events.times(key);
          std::size_t next = 0;
          std::size_t fetched = 0;
          for (const Id question : asked.rows(key)) {
            while (next < when.size() && when[next] < times[question]) {
              if (prefetch && next >= fetched) {
                fetched = std::min(next + kPrefetchedRows, when.size());
                prefetch(events.rows(key).subspan(next, fetched - next));
              }
              const std::size_t first = next;
              while (next < when.size() && when[next] == when[first]) ++next;
              state.add_visit(events.rows(key).subspan(first, next - first), when[first]);
            }
            state.write(times[question], out.row(question));
          }
        }
      });
}

}  // namespace graphkeel

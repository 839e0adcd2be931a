// Counts, sums and means of a key's events as of any time, in one sweep.
#pragma once

#include <array>
#include <functional>

#include "core/context.hpp"
#include "forecast/features/timeline.hpp"

namespace graphkeel {

/// Events of one key and one time are a visit.
enum class Statistic : std::uint8_t {
  recency,  ///< the time since the last visit
  age,      ///< and since the first
  visits,
  last_gap,  ///< between the last two visits
  mean_gap,
  overdue,  ///< the recency over the mean gap
  count,    ///< of events, each decayed by its age
  pace,     ///< events for each unit of time since the first
  // Of one value:
  mean,
  sum,
  sum_pace,
  last,    ///< the mean of the last visit
  spread,  ///< the standard deviation
  least,
  largest,
  trend  ///< the mean at the second half-life, less that at the last
};

/// In units of a stream's median gap. The last is no decay.
constexpr std::array<double, 5> kHalfLives = {1, 4, 16, 64, INFINITY};
constexpr int kShortLife = 1;
constexpr int kForever = 4;

struct TallyColumn {
  Statistic statistic;
  int life = kForever;  ///< a place in kHalfLives
  Id value = kNone;
};

/// Which columns a tally has. Saved in model files: never change one, but add another.
enum class TallyDetail : std::uint8_t {
  full,
  brief,
  means,    ///< of the values alone, recent and in all
  timeless  ///< the count and the means
};

/// `is_flag` has an entry for each value. A flag has fewer columns.
std::vector<TallyColumn> tally_columns(TallyDetail detail, const Array<bool>& is_flag);

/// Some columns of a matrix.
struct ColumnRange {
  float* row(Index i) const { return matrix.row(i) + first; }

  View matrix;
  Index first;
};

struct TallySweep {
  /// Writes a row of `out` for each of `keys`, from that key's events before its time.
  void fill(std::span<const Id> keys, std::span<const double> times, ColumnRange out,
            const Context& context) const;

  const Timeline& events;
  std::vector<TallyColumn> columns;
  Index width;  ///< the values of an event
  std::function<void(Id row, double time, float* values)> write_values;
  double unit;   ///< of the half-lives
  double clock;  ///< the unit in which spans of time are written
  /// Is told of rows shortly before their values are written, as a key's rows lie far apart.
  std::function<void(std::span<const Id> rows)> prefetch = {};
};

}  // namespace graphkeel

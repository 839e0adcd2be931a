// Rows grouped by a key, in the order of their times.
#pragma once

#include <map>

#include "forecast/features/database.hpp"

namespace graphkeel {

/// The rows whose times are finite, the earliest first. Ties keep their order.
Array<Id> in_time_order(std::span<const double> times);

class Timeline {
 public:
  /// `order` is in_time_order(). Each key is below `count`, or kNone.
  Timeline(std::span<const Id> keys, Id count, std::span<const Id> order,
           std::span<const double> times);

  Id keys() const { return static_cast<Id>(starts_.size() - 1); }
  std::span<const Id> rows(Id key) const {
    return {rows_.data() + starts_[key], rows_.data() + starts_[key + 1]};
  }
  std::span<const double> times(Id key) const {
    return {times_.data() + starts_[key], times_.data() + starts_[key + 1]};
  }
  /// Its rows in [from, to). A key of kNone has none.
  std::span<const Id> between(Id key, double from, double to) const;
  std::span<const Id> before(Id key, double time) const { return between(key, -INFINITY, time); }

  /// The median time from one of a key's times to its next, before `end`. 0 if there is none.
  double median_gap(double end) const;

 private:
  Array<Id> starts_;
  Array<Id> rows_;
  Array<double> times_;
};

/// Builds the timeline of each stream once. One thread at a time may ask.
class Timelines {
 public:
  explicit Timelines(const Database& database) : database_(database) {}

  const Database& database() const { return database_; }
  const Timeline& of(const Stream& stream);
  /// in_time_order() of a table.
  const Array<Id>& order_of(const DataTable& table);

 private:
  const Database& database_;
  std::map<std::string, Array<Id>> orders_;
  std::map<Stream, Timeline> timelines_;
};

}  // namespace graphkeel

#include "forecast/features/timeline.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

namespace graphkeel {

Array<Id> in_time_order(std::span<const double> times) {
  Array<Id> order = all_ids(std::ssize(times));
  std::erase_if(order, [&](Id row) { return !std::isfinite(times[row]); });
  if (std::ranges::is_sorted(order, {}, [&](Id row) { return times[row]; })) return order;
  Array<std::pair<double, Id>> stamped(order.size());
  std::ranges::transform(order, stamped.begin(),
                         [&](Id row) { return std::pair(times[row], row); });
  std::sort(stamped.begin(), stamped.end());
  std::ranges::transform(stamped, order.begin(), &std::pair<double, Id>::second);
  return order;
}

Timeline::Timeline(std::span<const Id> keys, Id count, std::span<const Id> order,
                   std::span<const double> times)
    : starts_(count + 2) {
  for (const Id row : order) {
    if (keys[row] != kNone) ++starts_[keys[row] + 2];
  }
  std::partial_sum(starts_.begin(), starts_.end(), starts_.begin());
  rows_.resize(starts_.back());
  times_.resize(starts_.back());
  for (const Id row : order) {
    if (keys[row] == kNone) continue;
    const Id at = starts_[keys[row] + 1]++;
    rows_[at] = row;
    times_[at] = times[row];
  }
  starts_.pop_back();
}

std::span<const Id> Timeline::between(Id key, double from, double to) const {
  if (key == kNone) return {};
  const std::span<const double> own = times(key);
  const auto first = std::ranges::lower_bound(own, from);
  return rows(key).subspan(first - own.begin(), std::lower_bound(first, own.end(), to) - first);
}

double Timeline::median_gap(double end) const {
  Array<double> gaps;
  for (Id key = 0; key < keys(); ++key) {
    const std::span<const double> own = times(key);
    for (std::size_t k = 1; k < own.size() && own[k] < end; ++k) {
      if (own[k] > own[k - 1]) gaps.push_back(own[k] - own[k - 1]);
    }
  }
  if (gaps.empty()) return 0;
  std::ranges::nth_element(gaps, gaps.begin() + std::ssize(gaps) / 2);
  return gaps[gaps.size() / 2];
}

const Array<Id>& Timelines::order_of(const DataTable& table) {
  if (!orders_.contains(table.name)) orders_[table.name] = in_time_order(table.times);
  return orders_[table.name];
}

const Timeline& Timelines::of(const Stream& stream) {
  if (const auto found = timelines_.find(stream); found != timelines_.end()) return found->second;
  const DataTable& table = database_.table(stream.table);
  return timelines_
      .try_emplace(stream, database_.keys_of(stream), database_.target_of(table, stream.path).rows,
                   order_of(table), table.times)
      .first->second;
}

}  // namespace graphkeel

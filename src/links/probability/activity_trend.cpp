#include "links/probability/activity_trend.hpp"

#include <algorithm>
#include <array>
#include <cmath>

namespace graphkeel {

// A line is fitted to the log counts of the last two spans, and its slope is shrunk by its error.
double activity_growth(const GraphData& graph, double span) {
  constexpr Index kBins = 8;
  constexpr double kHalfTrusted = 4;  // standard errors, at which half of a slope counts
  constexpr double kMost = 4;
  const auto [first, last] = std::ranges::minmax(graph.links.times);
  const double width = std::min(2 * span, last - first) / kBins;
  if (!(width > 0)) return 1;
  std::array<double, kBins> counts = {};  // the latest first
  for (Index row = 0; row < graph.links.size(); ++row) {
    const double bin = (last - graph.links.time(row)) / width;
    if (graph.is_event(row) && bin < kBins) ++counts[static_cast<Index>(bin)];
  }
  double y = 0;
  double xx = 0;
  double xy = 0;
  double yy = 0;
  for (Index bin = 0; bin < kBins; ++bin) {
    const double time = ((kBins - 1) / 2.0 - static_cast<double>(bin)) * width / span;  // centred
    const double log_count = std::log(counts[bin] + 0.5);
    y += log_count;
    xx += time * time;
    xy += time * log_count;
    yy += log_count * log_count;
  }
  const double slope = xy / xx;
  const double variance = std::max(yy - y * y / kBins - slope * xy, 1e-9) / (kBins - 2) / xx;
  const double trusted = slope * slope / (slope * slope + kHalfTrusted * kHalfTrusted * variance);
  return std::clamp(std::exp(trusted * slope), 1 / kMost, kMost);
}

}  // namespace graphkeel

#include "forecast/features/triads.hpp"

#include <fmt/format.h>

namespace graphkeel {

std::vector<std::string> triad_titles(const std::string& value, const std::string& events,
                                      bool symmetric) {
  constexpr const char* kWays[] = {"from both ends", "from the first end and to the second",
                                   "to the first end and from the second", "to both ends"};
  std::vector<std::string> titles;
  for (const char* way : std::span(kWays).first(symmetric ? 1 : 4)) {
    const std::string nodes =
        fmt::format("nodes with {} {}", events, symmetric ? "to both ends" : way);
    titles.push_back("number of " + nodes);
    if (value.empty()) continue;
    for (const char* which :
         {"the first end's {}", "the second end's {}", "the product of both ends' {}"})
      titles.push_back(
          fmt::format("over {}, the mean of {}", nodes, fmt::format(fmt::runtime(which), value)));
  }
  return titles;
}

void fill_triads(const PairEvents& events, bool symmetric, ColumnRange out,
                 const Context& context) {
  constexpr std::size_t kLatest = 500;  // of each end's events, which bounds the work for a hub
  const Index count = std::ssize(events.times);
  const auto visit_latest = [&](Id node, bool incoming, double time, const auto& visit) {
    const auto rows = (incoming ? events.by_target : events.by_source).before(node, time);
    for (const Id row : rows.last(std::min(rows.size(), kLatest))) {
      const Id other = (incoming ? events.sources : events.targets)[row];
      if (other != kNone) visit(other, events.values.empty() ? 0 : events.values[row]);
    }
  };
  context.for_chunks(count, std::max<Index>(1024, count / 16), [&](Index begin, Index end) {
    struct Mark {
      Index stamp = kNone;
      float value = 0;
    };
    Array<Mark> marks(events.by_source.keys());
    Index stamp = 0;
    for (Index i = begin; i < end; ++i) {
      float* cell = out.row(i);
      for (int way = 0; way < (symmetric ? 1 : 4); ++way, ++stamp) {
        visit_latest(events.firsts[i], way / 2 == 1, events.times[i], [&](Id other, float value) {
          marks[other] = {stamp, value};
        });
        float shared = 0;
        std::array<float, 3> sums = {};
        visit_latest(events.seconds[i], way % 2 == 1, events.times[i], [&](Id other, float value) {
          Mark& mark = marks[other];
          if (std::exchange(mark.stamp, kNone) != stamp || std::isnan(mark.value + value)) return;
          ++shared;
          sums = {sums[0] + mark.value, sums[1] + value, sums[2] + mark.value * value};
        });
        *cell++ = shared;
        for (std::size_t k = 0; k < sums.size() && !events.values.empty(); ++k)
          *cell++ = shared > 0 && std::isfinite(sums[k]) ? sums[k] / shared : NAN;
      }
    }
  });
}

}  // namespace graphkeel

#include "forecast/features/partners.hpp"

#include <fmt/format.h>

namespace graphkeel {

std::vector<std::string> partner_titles(const std::string& partners, const std::string& events,
                                        bool both_ways) {
  std::vector<std::string> titles = {
      fmt::format("number of different {} in {}", partners, events),
      fmt::format("{} for each of their different {}", events, partners),
      fmt::format("share of the {} in {} that went both ways", partners, events),
      fmt::format("number of {} in {} that went one way", partners, events)};
  titles.resize(both_ways ? 4 : 2);
  return titles;
}

void fill_partners(const PairEvents& events, bool both_ways, ColumnRange out,
                   const Context& context) {
  const auto write = [&](Index question, float rows, float partners, float returned) {
    const float share = partners > 0 ? 1 / partners : NAN;
    const std::array cells = {partners, rows * share, returned * share, partners - returned};
    std::copy_n(cells.begin(), both_ways ? 4 : 2, out.row(question));
  };
  for (Index i = 0; i < std::ssize(events.firsts); ++i) write(i, 0, 0, 0);
  const Id keys = events.by_source.keys();
  const Timeline asked(events.firsts, keys, in_time_order(events.times), events.times);
  context.for_chunks(keys, chunk_count(keys + 1, 16), [&](Index begin, Index end) {
    // For each direction, the last key that had an event with a row.
    Array<std::array<Id, 2>> seen(events.by_target.keys(), {kNone, kNone});
    for (auto key = static_cast<Id>(begin); key < end; ++key) {
      std::array<std::size_t, 2> next = {};
      float partners = 0;
      float returned = 0;
      for (const Id question : asked.rows(key)) {
        for (int way = 0; way < (both_ways ? 2 : 1); ++way) {
          const auto rows =
              (way == 0 ? events.by_source : events.by_target).before(key, events.times[question]);
          for (; next[way] < rows.size(); ++next[way]) {
            const Id other = (way == 0 ? events.targets : events.sources)[rows[next[way]]];
            if (other == kNone || std::exchange(seen[other][way], key) == key) continue;
            partners += way == 0 ? 1 : 0;
            returned += seen[other][1 - way] == key ? 1 : 0;
          }
        }
        write(question, static_cast<float>(next[0]), partners, returned);
      }
    }
  });
}

}  // namespace graphkeel

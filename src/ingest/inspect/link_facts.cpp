#include "ingest/inspect/link_facts.hpp"

#include "core/text.hpp"
#include "ingest/graph/event_times.hpp"

namespace graphkeel {
namespace {

/// Of the distinct links, those whose reverse is a link too.
double returned_share(const LinkTable& links) {
  Index returned = 0;
  for (Index row = 1; row < links.size(); ++row) {
    const auto [source, target] = links.ends[row - 1];
    returned += links.ends[row] == Pair{target, source} ? 2 : 0;
  }
  return static_cast<double>(returned) /
         static_cast<double>(std::max<Index>(1, distinct_pairs(links)));
}

/// Of the events, those that are not the first between their ends.
double repeat_share(const LinkTable& links) {
  return 1 - static_cast<double>(distinct_pairs(links)) / static_cast<double>(links.size());
}

}  // namespace

Index distinct_pairs(const LinkTable& links) {
  Index pairs = 0;
  for (Index row = 0; row < links.size(); ++row) {
    pairs += row == 0 || links.ends[row] != links.ends[row - 1] ? 1 : 0;
  }
  return pairs;
}

std::vector<std::vector<std::string>> describe_direction_and_times(const GraphData& graph) {
  const LinkTable& links = graph.links;
  std::vector<std::vector<std::string>> rows;
  if (graph.directed() && graph.bipartite()) {
    rows.push_back({"direction", "from source to target"});
  } else if (graph.directed()) {
    rows.push_back({"direction", fmt::format("from source to target; {:.1f}% of links are returned",
                                             100 * returned_share(links))});
  }
  if (const auto times = known_times(graph)) {
    if (!graph.heterogeneous())
      rows.push_back(
          {"pairs", fmt::format("{} distinct; {:.1f}% of events are repeats",
                                with_commas(distinct_pairs(links)), 100 * repeat_share(links))});
    rows.push_back(
        {"times",
         fmt::format("{} to {} ({}), read as {}", time_text(graph, times->first),
                     time_text(graph, times->last), span_text(graph, times->last - times->first),
                     describe_time_format(times->format))});
  }
  return rows;
}

nlohmann::json direction_and_times_json(const GraphData& graph) {
  const LinkTable& links = graph.links;
  nlohmann::json facts = {{"directed", graph.directed()}, {"timed", graph.timed()}};
  if (graph.directed()) facts["returned_share"] = returned_share(links);
  if (const auto times = known_times(graph)) {
    facts["events"] = links.size();
    facts["distinct_pairs"] = distinct_pairs(links);
    facts["repeat_share"] = repeat_share(links);
    facts["time"] = {{"first", times->first},
                     {"last", times->last},
                     {"first_text", time_text(graph, times->first)},
                     {"last_text", time_text(graph, times->last)},
                     {"calendar", times->format.calendar},
                     {"read_as", describe_time_format(times->format)},
                     {"column", reading_from_json(graph.reading).options["time"]}};
  }
  return facts;
}

}  // namespace graphkeel

// Small timed graphs for the tests.
#pragma once

#include "support/graphs.hpp"

namespace graphkeel {

struct Event {
  Id source;
  Id target;
  double time;
  double weight = 1;
};

/// A third repeat a recent event, a sixth reply to one, and the rest stay in a group of 20 nodes.
inline Array<Event> planted_events(Id nodes, Index count, std::uint64_t seed = 0) {
  Random random(seed, "planted events");
  Array<Event> events;
  while (std::ssize(events) < count) {
    const auto source = static_cast<Id>(random.below(nodes));
    Event event = {source, static_cast<Id>(source / 20 * 20 + random.below(20))};
    if (const Index kind = random.below(6); kind < 3 && events.size() > 50) {
      event = events[events.size() - 1 - random.below(50)];
      if (kind == 0) std::swap(event.source, event.target);
    }
    event.time = static_cast<double>(events.size());
    event.weight = static_cast<double>(1 + random.below(5));
    if (event.source != event.target) events.push_back(event);
  }
  return events;
}

/// The columns source, target, weight and time.
inline Table table_of(std::span<const Event> events) {
  Texts sources;
  Texts targets;
  std::vector<double> weights;
  std::vector<double> times;
  for (const Event& event : events) {
    sources.push_back(std::to_string(event.source));
    targets.push_back(std::to_string(event.target));
    weights.push_back(event.weight);
    times.push_back(event.time);
  }
  return {{{"source", sources}, {"target", targets}, {"weight", weights}, {"time", times}}};
}

inline Graph event_graph(std::span<const Event> events,
                         const Options& options = {{"directed", true}, {"time", "time"}}) {
  return Graph({table_of(events)}, options);
}

}  // namespace graphkeel

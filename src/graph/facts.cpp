#include "graph/facts.hpp"

#include <algorithm>
#include <cmath>
#include <set>
#include <unordered_map>

#include "graph/hiding.hpp"
#include "graph/link_lists.hpp"

namespace graphkeel {
namespace {

Pair ends_of(Triple triple) { return ordered({triple.source, triple.target}); }

/// The links between two nodes that the graph shows, each once.
Array<Triple> triples_between(const GraphData& graph, Pair nodes) {
  Array<Triple> triples;
  for (auto [row, last] = graph.links.rows_between(nodes); row < last; ++row) {
    if (graph.shows(row) && (triples.empty() || triples.back() != triple_at(graph, row)))
      triples.push_back(triple_at(graph, row));
  }
  return triples;
}

/// How often two relations join the same pair, over all rows of a table, hidden or not.
class Overlaps {
 public:
  explicit Overlaps(const GraphData& graph)
      : schema_(graph.schema), links_(2 * schema_.relations.size()), with_events_(links_.size()) {
    Array<Triple> triples;
    for (Index row = 0; row < graph.links.size();) {
      const Pair pair = graph.links.pair(row);
      bool has_event = false;
      triples.clear();
      for (; row < graph.links.size() && graph.links.pair(row) == pair; ++row) {
        has_event = has_event || graph.is_event(row);
        if (triples.empty() || triples.back() != triple_at(graph, row))
          triples.push_back(triple_at(graph, row));
      }
      for (const Id node : {pair.first, pair.second}) count(triples, node, has_event);
    }
  }

  /// The chance that `other` is hidden because `hidden` is. Both join one pair, and are no events.
  double follows(Triple other, Triple hidden, Hiding hiding) const {
    constexpr double kImplied = 0.85;    // of either relation's links, the share that the other has
    constexpr double kMutual = 2.0 / 3;  // the same, of both
    const auto [both, of_other, of_hidden] = counts(other, hidden);
    if (hiding == Hiding::observed) return 1 - lone_share(of_other - both, both);
    const bool twins = other.relation == hidden.relation ||
                       both >= kImplied * (1 + std::min(of_other, of_hidden)) ||
                       both >= kMutual * (1 + std::max(of_other, of_hidden));
    return twins ? 1 : 0;
  }

  /// The chance that an untimed row is hidden with the event that it spells. Where half of its
  /// relation's pairs have no event, the rows may well have come first, as wishes do before orders.
  double follows_event(Triple untimed, Hiding hiding) const {
    constexpr double kNever = 0.5;
    constexpr double kAlways = 0.9;
    if (hiding == Hiding::whole) return 1;
    const Step step = step_of(untimed, untimed.source);
    return std::clamp((with_events_[step] / links_[step] - kNever) / (kAlways - kNever), 0.0, 1.0);
  }

  /// The Jaccard index of the relations of two links that join one pair.
  double similarity(Triple a, Triple b) const {
    const auto [both, of_a, of_b] = counts(a, b);
    return both / (of_a + of_b - both);
  }

 private:
  struct Counts {
    double both, first, second;
  };

  Step step_of(Triple triple, Id from) const {
    return step_from(schema_, triple.relation,
                     triple.source == from ? LinkEnd::source : LinkEnd::target);
  }
  Index key(Step a, Step b) const { return a * std::ssize(links_) + b; }

  void count(std::span<const Triple> of_pair, Id from, bool has_event) {
    for (const Triple a : of_pair) {
      ++links_[step_of(a, from)];
      if (has_event) ++with_events_[step_of(a, from)];
      for (const Triple b : of_pair) {
        if (a != b) ++together_[key(step_of(a, from), step_of(b, from))];
      }
    }
  }

  Counts counts(Triple a, Triple b) const {
    const Step first = step_of(a, a.source);
    const Step second = step_of(b, a.source);
    const auto both = together_.find(key(first, second));
    return {both == together_.end() ? 0 : both->second, links_[first], links_[second]};
  }

  const Schema& schema_;
  Array<double> links_;        // of each step
  Array<double> with_events_;  // of those, the ones whose pair has an event
  std::unordered_map<Index, double> together_;
};

bool shares_its_pair(const LinkTable& links, Id row) {
  return (row > 0 && links.pair(row - 1) == links.pair(row)) ||
         (row + 1 < links.size() && links.pair(row + 1) == links.pair(row));
}

/// The other links of a link's pair that are no events.
Array<Triple> untimed_beside(const GraphData& graph, Triple triple) {
  Array<Triple> others = triples_between(graph, ends_of(triple));
  std::erase_if(others,
                [&](Triple other) { return other == triple || is_timed(graph, other.relation); });
  return others;
}

/// Hides the `drawn` links, and those that follow them. Returns all, ascending.
Array<Triple> hide_with_spellings(GraphData& graph, const Overlaps& overlaps, Array<Triple> drawn,
                                  Hiding hiding, Random& random) {
  std::set<Triple> hidden(drawn.begin(), drawn.end());
  for (std::size_t k = 0; k < drawn.size(); ++k) {
    for (const Triple other : untimed_beside(graph, drawn[k])) {
      if (random.uniform() < overlaps.follows(other, drawn[k], hiding) &&
          hidden.insert(other).second)
        drawn.push_back(other);
    }
  }
  for (const Triple triple : hidden) hide_links(graph, rows_of(graph, triple));
  return {hidden.begin(), hidden.end()};
}

}  // namespace

double lone_share(double unpaired, double paired) {
  // An unpaired spelling is itself a non-link in training. So a larger share ranks the likeliest
  // links too low, and costs CoDEx-S up to .03 of MRR.
  constexpr double kMissingShare = 0.04;
  return unpaired >= kMissingShare * paired ? 1 : unpaired / (kMissingShare * paired);
}

Array<Triple> split_triples(GraphData& graph, double share, Random& random, Hiding hiding) {
  const Overlaps overlaps(graph);
  Array<Id> rows = graph.link_rows();
  std::erase_if(rows, [&](Id row) { return graph.is_event(row); });
  random.shuffle(rows);
  // A link that follows others is drawn less often itself, so that each is hidden at `share`.
  Array<Triple> drawn;
  double due = 0.5;
  for (Id row : rows) {
    const Triple triple = triple_at(graph, row);
    double ways = 1;
    if (shares_its_pair(graph.links, row)) {
      for (const Triple other : untimed_beside(graph, triple))
        ways += overlaps.follows(triple, other, hiding);
    }
    due += share / ways;
    if (due < 1) continue;
    drawn.push_back(triple);
    --due;
  }
  return hide_with_spellings(graph, overlaps, std::move(drawn), hiding, random);
}

Array<Triple> hide_facts(GraphData& graph, std::span<const Triple> triples) {
  Random unused(0, "whole facts");
  return hide_with_spellings(graph, Overlaps(graph), {triples.begin(), triples.end()},
                             Hiding::whole, unused);
}

Array<Triple> split_events(GraphData& graph, double share, Random& random, Hiding hiding) {
  const Array<Id> rows = graph.link_rows();
  const Array<Id> window =
      latest_events(graph, rows, std::llround(share * static_cast<double>(rows.size())));
  hide_links(graph, window);
  Array<Triple> triples = triples_at(graph, window);
  hide_links(graph, untimed_spellings(graph, triples, random, hiding));
  const Array<std::uint8_t> exists = predictable_nodes(graph);
  std::erase_if(triples,
                [&](Triple triple) { return !exists[triple.source] || !exists[triple.target]; });
  return triples;
}

Array<Id> untimed_spellings(const GraphData& past, std::span<const Triple> later, Random& random,
                            Hiding hiding) {
  if (std::ranges::none_of(past.schema.relations, &Relation::untimed)) return {};
  const Overlaps overlaps(past);
  std::set<Id> rows;
  for (const Triple event : later) {
    if (!is_timed(past, event.relation)) continue;
    const Array<Triple> shown = triples_between(past, ends_of(event));
    for (const Triple untimed : untimed_beside(past, event)) {
      const bool spells_earlier = std::ranges::any_of(shown, [&](Triple earlier) {
        return is_timed(past, earlier.relation) &&
               overlaps.similarity(untimed, earlier) >= overlaps.similarity(untimed, event);
      });
      if (spells_earlier || random.uniform() >= overlaps.follows_event(untimed, hiding)) continue;
      for (Id row : rows_of(past, untimed)) rows.insert(row);
    }
  }
  return {rows.begin(), rows.end()};
}

Array<Triple> absent_from(const GraphData& graph, Array<Triple> triples) {
  std::erase_if(triples, [&](Triple triple) { return !rows_of(graph, triple).empty(); });
  return triples;
}

}  // namespace graphkeel

// Hiding typed links, for `fit` and `evaluate` alike.
//
// A fact may have several spellings: a link and its reverse, a relation and its inverse or its
// copy, or an event and an untimed row about the same pair. One that stays gives the others away.
#pragma once

#include "graph/triples.hpp"

namespace graphkeel {

enum class Hiding {
  whole,     ///< a fact loses all its spellings, as a test needs
  observed,  ///< it keeps one as often as lone_share() says, so that training learns to use those
};

/// The share of a graph's missing links whose other spelling is known, if a few are missing. Such
/// a link leaves an `unpaired` spelling behind, so it is 0 where all are `paired`.
double lone_share(double unpaired, double paired);

/// Hides a random share of the links that are no events, and returns them, ascending.
Array<Triple> split_triples(GraphData& graph, double share, Random& random,
                            Hiding hiding = Hiding::whole);

/// Hides these links, which are no events, in all their spellings. Returns those, ascending.
Array<Triple> hide_facts(GraphData& graph, std::span<const Triple> triples);

/// Hides the latest share of the events with their untimed spellings, and returns the events' links
/// between nodes known before, ascending.
Array<Triple> split_events(GraphData& graph, double share, Random& random,
                           Hiding hiding = Hiding::whole);

/// The untimed rows of `past` that spell one of the `later` events, ascending. A row spells the
/// first event on its pair of the relation that overlaps most with its own.
Array<Id> untimed_spellings(const GraphData& past, std::span<const Triple> later, Random& random,
                            Hiding hiding = Hiding::whole);

/// Those of the triples that the graph does not show.
Array<Triple> absent_from(const GraphData& graph, Array<Triple> triples);

}  // namespace graphkeel

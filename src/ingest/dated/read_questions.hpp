// Files that say what a forecast is asked about, and when.
#pragma once

#include "graph/graph_data.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

struct AskedRows {
  Array<Id> rows;    ///< nodes or events
  Array<Pair> ends;  ///< or the ends of links, which are kNone if the graph lacks them
  std::vector<std::string> unknown;  ///< those ids, in their order
  Array<double> times;               ///< empty unless there is a column of times
};

/// Ids of nodes of the type `type`, or of the rows of `events` if that is not null.
AskedRows read_asked_rows(const Source& source, const GraphData& graph, const std::string& type,
                          const EventTable* events, bool skips_unknown);

/// Pairs of nodes of these types. The columns are found by these names, or else as those of links.
AskedRows read_asked_pairs(const Source& source, const GraphData& graph,
                           const std::array<std::string, 2>& columns,
                           const std::array<std::string, 2>& types);

/// The time of --at, which is read as those of the graph were.
double read_time(const std::string& text, const GraphData& graph);

}  // namespace graphkeel

// Files that name what a model already has: pairs to score, links to test on, and lists of ids.
#pragma once

#include <string>

#include "graphkeel/table.hpp"
#include "ingest/graph/unknown_ids.hpp"

namespace graphkeel {

enum class NameKind { node, attribute };

// A node that the graph lacks is an error, unless there are `unknown` ids for it to join.

/// Each row as (a node of `graph`, a node or attribute of it), in order and with repeats.
Array<Pair> read_pairs(const Source& source, const GraphData& graph, NameKind second,
                       UnknownIds* unknown = nullptr);

/// The nodes or attributes of `graph` that the first column names. An id without its
/// prefix is of the type that the column is called after, or else of `type`, if there is such a
/// node. A table without rows has none.
Array<Id> read_ids(const Source& source, const GraphData& graph, NameKind kind, Id type = kNone,
                   UnknownIds* unknown = nullptr);

/// The same for one id.
Id read_node(std::string_view id, const GraphData& graph, Id type = kNone,
             UnknownIds* unknown = nullptr);

/// What may not be an answer. Ids that the graph lacks are passed over.
struct ExcludedRows {
  Array<Id> nodes;
  Array<Pair> pairs;  ///< each from its source to its target
  Index unknown = 0;  ///< the rows that were passed over
};

/// A list of ids, as read_ids() takes it, or of pairs.
ExcludedRows read_excluded(const Source& source, const GraphData& graph, Id type);

struct TestLinks {
  Array<Pair> pairs;    // in the file's order, each from its source to its target
  Array<double> times;  // a pair each, if the graph and the file both have times
  Index unknown = 0;    // rows left out for an end that the graph lacks
};

/// Finds the columns as those of the graph's links were. Throws if no row has two known ends.
TestLinks read_test_links(const Source& source, const GraphData& graph);

}  // namespace graphkeel

// From users' files and tables to nodes, links, attributes and labels.
#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"
#include "graph/graph_data.hpp"
#include "graphkeel/model.hpp"

namespace graphkeel {

/// `options` are read_options(). Negative weights are kept unless `drop-negative` is set.
GraphData read_graph(const GraphSources& sources, const Options& options, const Context& context);

/// `old` with new nodes after its own, their attributes encoded as the old ones were. Old nodes
/// keep their attributes. Every new link has a new end, unless `old` is timed: then any event that
/// it lacks is added, and there need be no new node.
GraphData read_new_nodes(const GraphData& old, const NewNodes& sources, const Options& options,
                         const Context& context);

enum class NameKind { node, attribute };

/// Each row as (a node of `graph`, a node or attribute of it), in order and with repeats.
std::vector<Pair> read_pairs(const Source& source, const GraphData& graph, NameKind second);

struct TestLinks {
  std::vector<Pair> pairs;    // in the file's order, each from its source to its target
  std::vector<double> times;  // a pair each, if the graph and the file both have times
  Index unknown = 0;          // rows left out for an end that the graph lacks
};

/// Finds the columns as those of the graph's links were. Throws if no row has two known ends.
TestLinks read_test_links(const Source& source, const GraphData& graph);

/// The nodes or attributes of `graph` that the first column names. An id without its
/// prefix is of the type that the column is called after, or else of `type`, if there is such a
/// node.
std::vector<Id> read_ids(const Source& source, const GraphData& graph, NameKind kind,
                         Id type = kNone);

}  // namespace graphkeel

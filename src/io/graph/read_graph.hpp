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

/// `old` with new nodes after its own, their attributes encoded as the old ones were. Every new
/// link has a new end; old nodes keep their attributes.
GraphData read_new_nodes(const GraphData& old, const NewNodes& sources, const Options& options,
                         const Context& context);

enum class NameKind { node, attribute };

/// Each row as (a node of `graph`, a node or attribute of it), in order and with repeats.
std::vector<Pair> read_pairs(const Source& source, const GraphData& graph, NameKind second);

/// The nodes or attributes of `graph` that the first column names.
std::vector<Id> read_ids(const Source& source, const GraphData& graph, NameKind kind);

}  // namespace graphkeel

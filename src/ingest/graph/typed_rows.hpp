// Files that speak of a typed graph: triples to score, and the links and attributes of new nodes.
#pragma once

#include "graph/triples.hpp"
#include "ingest/graph/links/read_links.hpp"
#include "ingest/graph/unknown_ids.hpp"

namespace graphkeel {

/// Throws InputError, with near matches, if the graph lacks it.
Id require_relation(const GraphData& graph, std::string_view name);

/// Each row of `source,relation,target`, in order. An empty end is kNone. An id needs no type, and
/// a row no relation if `usual` is one, or if only one joins its ends. A node that the graph lacks
/// is an error, unless there are `unknown` ids for it to join.
Array<Triple> read_triples(const Source& source, const GraphData& graph, Id usual = kNone,
                           UnknownIds* unknown = nullptr);

struct TestTriples {
  Array<Triple> triples;
  /// A triple each, if the graph and the file both have times. A link that is no event has
  /// infinity.
  Array<double> times = {};
  Index unknown = 0;  ///< rows left out, since they name what the graph lacks
};

/// Rows in that form, with no end empty.
TestTriples read_test_triples(const Source& source, const GraphData& graph);

/// Links in that form, whose `relations` are the graph's. `types` has one for each node of the
/// reader, and grows with them.
LinkRows read_typed_links(const Source& source, const GraphData& graph, ReadContext& reader,
                          Array<NodeType>& types);

/// The type whose nodes a table of attributes describes, by its ids or else by its columns.
NodeType type_described(const RowSource& table, const GraphData& graph);

}  // namespace graphkeel

// Files that speak of a typed graph: triples to score, and the links and attributes of new nodes.
#pragma once

#include "graph/triples.hpp"
#include "ingest/graph/links/read_links.hpp"

namespace graphkeel {

/// Throws InputError, with near matches, if the graph lacks it.
Id require_relation(const GraphData& graph, std::string_view name);

/// Each row of `source,relation,target`, in order. An empty end is kNone. An id needs no type, and
/// a row no relation if `usual` is one, or if only one joins its ends. With `unknown`, rows that
/// name what the graph lacks are counted there and left out, and no end may be empty.
std::vector<Triple> read_triples(const Source& source, const GraphData& graph, Id usual = kNone,
                                 Index* unknown = nullptr);

/// Links in that form, whose `relations` are the graph's. `types` has one for each node of the
/// reader, and grows with them.
LinkRows read_typed_links(const Source& source, const GraphData& graph, ReadContext& reader,
                          std::vector<NodeType>& types);

/// The type whose nodes a table of attributes describes, by its ids or else by its columns.
NodeType type_described(const RowSource& sheet, const GraphData& graph);

}  // namespace graphkeel

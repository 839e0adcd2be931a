// A query is read by the names that the columns had in training.
#pragma once

#include "formats/table/row_source.hpp"
#include "graph/graph_data.hpp"

namespace graphkeel {

struct NamedEnds {
  Index source;
  Index target;
  Id relation;  ///< kNone if the names are those of several
};

/// The columns of a query that are called as the ends of the graph's links were, or as their types.
std::optional<NamedEnds> named_ends(const RowSource& table, const GraphData& graph);

/// The type whose ids a column of this name held, or kNone.
Id type_named_by(const RowSource& table, Index column, const GraphData& graph);

/// Those names, which mark a header.
Line names_of_ends(const GraphData& graph);

}  // namespace graphkeel

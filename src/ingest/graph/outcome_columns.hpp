#pragma once

#include "graph/graph_data.hpp"
#include "ingest/inspect/read_report.hpp"

namespace graphkeel {

/// The column of its table that an attribute comes from: a word or a category is one of several.
std::string_view source_column_of(const Attributes& attributes, Id attribute);

/// Leaves out each column that was filled in along with the labels, such as the date on which a
/// case was closed, and notes that. Labelled nodes, or those of one class, have a value in it, and
/// almost no other node of their type does. It would give the known labels away, and say nothing of
/// the open ones.
void leave_out_outcome_columns(GraphData& graph, ReadReport& reading);

}  // namespace graphkeel

#pragma once

#include <span>
#include <vector>

#include "graph/graph_data.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// The rows of a links input, as given.
struct LinkRows {
  Array<Pair> ends;
  Array<float> weights;  // empty without a weight column
  Array<double> times;   // empty without a time column
  Array<Id> relations;   // among the reader's; empty without such a column
};

LinkRows read_link_rows(RowSource& table, ReadContext& reader);

/// The rows of each of `count` relations.
std::vector<LinkRows> rows_by_relation(const LinkRows& rows, Id count);

/// Makes one link of each pair, or of each direction if the graph has them; rows with times stay
/// events. Counts what that merges and drops.
/// `place` gives each node of the rows its number in `graph`.
void merge_links(LinkRows rows, std::span<const Id> place, ReadContext& reader, GraphData& graph);

/// The rows of one relation, and the options of the table that they came from.
struct RelationRows {
  LinkRows rows;
  ReadOptions options;
};

/// The same for each relation of the graph's schema. If any has times, the other rows get
/// `no_time`, or else the first of those.
void merge_relations(std::vector<RelationRows> relations, std::span<const Id> place,
                     std::optional<double> no_time, ReadContext& reader, GraphData& graph);

}  // namespace graphkeel

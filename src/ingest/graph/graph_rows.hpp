// The last steps of reading, which one file of links and the tables of a schema share.
#pragma once

#include <span>
#include <vector>

#include "graph/graph_data.hpp"
#include "ingest/dated/read_dated_labels.hpp"
#include "ingest/graph/links/read_links.hpp"
#include "ingest/graph/read_attributes.hpp"
#include "ingest/graph/read_context.hpp"
#include "ingest/graph/read_labels.hpp"
#include "ingest/graph/read_titles.hpp"

namespace graphkeel {

/// All inputs, with nodes numbered in the order they were met.
struct GraphRows {
  LinkRows links;
  Id linked = 0;  // the nodes below this are in the links
  Array<Id> nodes;
  AttributeRows attributes;
  TitleRows titles;
  LabelRows labels;
  std::optional<SplitRows> split;
  // Of one file of links, if labels are dated.
  std::vector<EventTable> events;
  DatedRows dated;
};

/// For each node of the graph, a Mention of each input that has it.
Array<std::uint8_t> mentions_of(const GraphRows& rows, std::span<const Id> place);

/// Gives the graph the reader's nodes: by their `types`, which ascend, and within each as a plain
/// graph's are. One empty type is none. Returns the place of each node of the rows.
Array<Id> number_by_type(const Line& types, const GraphRows& rows, ReadContext& reader,
                         GraphData& graph);

/// Moves the attributes, labels and split into a graph that has its nodes.
void add_node_data(GraphRows& rows, std::span<const Id> place, ReadContext& reader,
                   GraphData& graph);

/// Tells the user what was found, and keeps the record in the graph. Throws if it has no link.
void finish_reading(ReadContext& reader, GraphData& graph);

/// Whether the graph was read with `prefix-sides`.
bool has_side_prefixes(const GraphData& graph);

/// Gives each node that has no type yet that of its side. `rows` are (source, target)
/// and `place` gives their nodes' numbers in `graph`. Throws if a node is on both sides. Returns
/// whether it guessed any, by the attributes of the others and of an `earlier` graph's nodes.
bool assign_sides(std::span<const Pair> rows, std::span<const Id> place, ReadContext& reader,
                  GraphData& graph, const GraphData* earlier = nullptr);

}  // namespace graphkeel

// The last steps of reading, which one file of links and the tables of a schema share.
#pragma once

#include "ingest/graph/links/read_links.hpp"
#include "ingest/graph/read_attributes.hpp"
#include "ingest/graph/read_labels.hpp"

namespace graphkeel {

/// All inputs, with nodes numbered in the order they were met.
struct GraphRows {
  LinkRows links;
  Id linked = 0;  // the nodes below this are in the links
  std::vector<Id> nodes;
  AttributeRows attributes;
  LabelRows labels;
  std::optional<SplitRows> split;
};

/// For each node of the graph, a Mention of each input that has it.
std::vector<std::uint8_t> mentions_of(const GraphRows& rows, std::span<const Id> place);

/// Moves the attributes, labels and split into a graph that has its nodes.
void add_node_data(GraphRows& rows, std::span<const Id> place, ReadContext& reader,
                   GraphData& graph);

/// Tells the user what was found, and keeps the record in the graph. Throws if it has no link.
void finish_reading(ReadContext& reader, GraphData& graph);

}  // namespace graphkeel

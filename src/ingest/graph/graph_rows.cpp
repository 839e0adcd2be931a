#include "ingest/graph/graph_rows.hpp"

#include "core/tokenizer.hpp"
#include "ingest/graph/outcome_columns.hpp"
#include "ingest/inspect/unmatched.hpp"

namespace graphkeel {

std::vector<std::uint8_t> mentions_of(const GraphRows& rows, std::span<const Id> place) {
  std::vector<std::uint8_t> mentions(place.size());
  const auto mark = [&](std::span<const Id> nodes, Mention input) {
    for (Id node : nodes) mentions[place[node]] |= input;
  };
  mark(all_ids(rows.linked), kInLinks);
  mark(rows.nodes, kInNodes);
  mark(rows.attributes.nodes, kInAttributes);
  mark(rows.labels.nodes, kInLabels);
  if (rows.split) mark(rows.split->nodes, kInSplit);
  return mentions;
}

void add_node_data(GraphRows& rows, std::span<const Id> place, ReadContext& reader,
                   GraphData& graph) {
  graph.attributes = build_attributes(std::move(rows.attributes), place, graph.nodes);
  if (reader.options.number_labels) graph.quantity.resize(graph.size(), NAN);
  for (Id node = 0; node < std::ssize(rows.labels.quantity); ++node)
    graph.quantity[place[node]] = rows.labels.quantity[node];
  graph.labels = build_labels(std::move(rows.labels), place);
  if (rows.split) {
    graph.split.resize(graph.size());
    for (Id node = 0; node < std::ssize(rows.split->of_node); ++node) {
      graph.split[place[node]] = rows.split->of_node[node];
    }
  }
  check_label_variety(graph, reader.reading);
}

void finish_reading(ReadContext& reader, GraphData& graph) {
  if (graph.links.empty()) {
    fail("{} has no link between two nodes. {}", reader.reading.inputs[0].name,
         reader.reading.remarks.empty() ? "" : reader.reading.remarks.back());
  }
  leave_out_outcome_columns(graph, reader.reading);
  reader.announce();
  reader.reading.options = reader.options.changed;
  reader.reading.tokenizer = kTokenizerVersion;
  graph.reading = reading_to_json(reader.reading);
  for (const InputRecord& input : reader.reading.inputs)
    graph.first_rows.push_back(input.first_rows);
}

}  // namespace graphkeel

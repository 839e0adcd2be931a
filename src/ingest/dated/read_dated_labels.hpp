// Labels with a time, and labels on links.
#pragma once

#include "graph/graph_data.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// Labels as they were met. Nodes have the reader's numbers.
struct DatedRows {
  std::string source;  ///< for messages; empty if none was read
  std::string events;  ///< the type of the events or links that they belong to; empty for nodes
  bool numbers = false;
  IdPool classes = {};
  Array<Id> rows = {};
  Array<double> times = {};
  Array<float> values = {};
  Array<Index> lines = {};
};

/// The range of the times of all tables. Nothing if none has any.
std::optional<KnownTimes> known_times(std::span<const EventTable> tables, const TimeFormat& format);

/// Among `columns`, the one that says when a label or a question is asked.
std::optional<Index> find_label_time(const RowSource& table, std::span<const Index> columns);

/// Throws UsageError for rows of node,time,label that were given no horizon.
void require_undated(const RowSource& labels);

/// Rows of node,time,label. If the reader's request names a type of `events`, the ids are theirs,
/// and a label without a time has its event's.
DatedRows read_dated_rows(RowSource& table, std::span<const EventTable> events,
                          ReadContext& reader);

/// The column of --link-label in `table`, which has a row for each of `links`.
DatedRows read_link_labels(RowSource& table, Index column, const EventTable& links,
                           const ReadContext& reader);

/// Gives the graph, which has its nodes and events, the labels that `request` asks for. `place`
/// gives each of the reader's nodes its number there.
void add_dated_labels(DatedRows rows, const LabelRequest& request, std::span<const Id> place,
                      ReadReport& reading, GraphData& graph);

}  // namespace graphkeel

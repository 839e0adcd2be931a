// Rows of links, kept whole as tables of events.
#pragma once

#include "graph/event_table.hpp"
#include "ingest/graph/links/read_links.hpp"

namespace graphkeel {

/// The ends and times of `rows`, which the reader has just read from `table`. Marks those columns
/// as keys, and leaves the table with a row for each of `rows`. `types` are those of the ends.
EventTable link_events(std::string name, RowSource& table, const LinkRows& rows,
                       const std::array<std::string, 2>& types, const ReadContext& reader);

/// Reads all columns but the keys.
void read_event_columns(RowSource& table, const ReadContext& reader, EventTable& events);

/// The same for links. They are sound without these columns, so a doubt about one stops nothing
/// unless labels are dated. Returns whether the columns were read.
bool read_link_columns(RowSource& table, ReadContext& reader, EventTable& events);

/// `place` gives each node that the tables name its number in the graph.
void renumber_nodes(std::span<EventTable> tables, std::span<const Id> place);

}  // namespace graphkeel

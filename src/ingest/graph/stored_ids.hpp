// Numbering a whole column of ids at once, which is many times as fast as a scan of the rows. Each
// function changes nothing unless the table stores its columns so, and every cell is an id.
#pragma once

#include <array>

#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// The number in `pool` of each row's id, or nothing.
Array<Id> number_stored_ids(const RowSource& table, Index column, const Context& context,
                            IdPool& pool);

/// The same among the reader's nodes, with `prefix` before the ids that lack it.
Array<Id> number_stored_nodes(const RowSource& table, Index column, const std::string& prefix,
                              ReadContext& reader);

/// The same for the sources and the targets of links, or false.
bool number_stored_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                        Array<Pair>& ends);

}  // namespace graphkeel

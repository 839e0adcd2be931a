// Checks of links that were read against what the file holds. Each notes its doubts in the table.
#pragma once

#include "ingest/graph/links/link_columns.hpp"
#include "ingest/graph/links/read_links.hpp"

namespace graphkeel {

/// A header with unusual names, read as a link, joins two words that occur nowhere else.
void doubt_first_link(RowSource& table, const LinkRows& rows, const Names& nodes);

/// `NA` may be a node's name, but more often stands for no node at all.
void doubt_missing_ends(RowSource& table, const LinkColumns& columns, const LinkRows& rows,
                        const Names& nodes);

/// A table of all pairs says in a column of 0 and 1 which of them are links.
void doubt_unused_flags(RowSource& table, const LinkColumns& columns);

/// Users and films may both count from 1. Where the header declares that, or the names and the
/// rows show it, the reader goes on as with `prefix-sides`, and `rows` are renumbered.
void settle_id_spaces(RowSource& table, const LinkColumns& columns, LinkRows& rows,
                      ReadContext& reader);

/// `Movie` of Neo4j's `:END_ID(Movie)` and `movieId:ID(Movie)`; else empty.
std::string_view declared_id_space(std::string_view name);

}  // namespace graphkeel

// Cells that hold several values.
#pragma once

#include <string>
#include <string_view>

#include "formats/table/row_source.hpp"

namespace graphkeel {

/// As Python, JSON and PostgreSQL write a list.
bool is_bracketed(std::string_view cell);

/// The categories in a cell: `a|b`, `a; b`, `a,b` or `['a', 'b']`.
Line list_items(std::string_view cell);

/// An item as a list in brackets holds it.
std::string quoted_item(std::string_view item);

/// Gives each column of vectors, such as `[0.1, -0.2]`, a further column for each of their numbers:
/// `name0`, `name1`, ... `wanted` decides for a column that may hold them; `likely` is false where
/// they may be lists of whole numbers that happen to have one length.
void spread_vectors(RowSource& table, const std::function<bool(Index column, bool likely)>& wanted);

}  // namespace graphkeel

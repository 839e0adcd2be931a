#pragma once

#include <array>

#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// Numbers whole columns at once, where the table stores them so. Returns false, and changes
/// nothing, where it does not.
bool number_stored_ends(const RowSource& table, std::array<Index, 2> columns, ReadContext& reader,
                        std::vector<Pair>& ends);

}  // namespace graphkeel

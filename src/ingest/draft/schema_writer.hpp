#pragma once

#include "ingest/draft/table_roles.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// The TOML of these tables, with a comment at each doubt. It holds the `options` that they were
/// read with. `remarks` are sentences about tables that have no role.
std::string schema_text(std::span<const TableRole> roles, const ReadOptions& options,
                        const Line& remarks);

}  // namespace graphkeel

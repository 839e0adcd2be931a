#pragma once

#include <string>
#include <vector>

#include "core/context.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

/// The TOML of a schema for these tables, with a comment at each doubt. Each comes with the name
/// that the schema is to call it. `options` are read_options(); `label-column` and `label-kind` go
/// into the draft, and are taken out.
std::string draft_schema(const std::vector<std::pair<std::string, Source>>& tables,
                         Options& options, const Context& context);

}  // namespace graphkeel

// From a file of any format, or a Table, to rows of cells.
#pragma once

#include <functional>
#include <string_view>

#include "formats/table/input.hpp"
#include "graphkeel/table.hpp"
#include "ingest/graph/read_context.hpp"

namespace graphkeel {

/// `is_id` says whether the graph has an id already. The result refers to a Table in `source`.
Input open_input(const Source& source, Role role, const ReadOptions& options,
                 const std::function<bool(std::string_view)>& is_id,
                 const Context& context = Context(1));

/// With the options of `reader` and the nodes that it has met.
Input open_input(const ReadContext& reader, const Source& source, Role role);

}  // namespace graphkeel

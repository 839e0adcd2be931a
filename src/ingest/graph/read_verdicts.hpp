#pragma once

#include "core/context.hpp"
#include "graph/verdicts.hpp"
#include "graphkeel/table.hpp"

namespace graphkeel {

/// Rows of `source,target,verdict` or `source,relation,target,verdict`. Rows with an empty verdict
/// are skipped, and so are those that again reject a link of `left_out`, which ascends. Throws,
/// with the line, for a pair that is no link and for verdicts that disagree.
Verdicts read_verdicts(const Source& source, const GraphData& graph,
                       std::span<const Triple> left_out, const Context& context);

}  // namespace graphkeel

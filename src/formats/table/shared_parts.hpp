// The parts of a table, each parsed by one rank for all.
#pragma once

#include "core/context.hpp"
#include "formats/table/row_source.hpp"

namespace graphkeel {

/// The table that open(k) gives, for each k below `count`, as far as the context's ranks can share
/// them: those that are delimited text without an error. Each rank opens any other itself.
std::vector<std::optional<RowSource>> parts_of_ranks(
    Index count, const std::function<std::optional<RowSource>(Index)>& open,
    const Context& context);

}  // namespace graphkeel

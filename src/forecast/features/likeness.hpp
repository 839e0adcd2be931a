// How alike two nodes are in the columns that both have, which tells a match.
#pragma once

#include "forecast/features/late_columns.hpp"
#include "forecast/features/row_values.hpp"
#include "forecast/features/tally.hpp"

namespace graphkeel {

/// The columns that both tables have under one name, among the rows before `end`, but for the
/// `late` ones. Those of text and of categories are flags.
std::vector<ValueSpec> shared_columns(const DataTable& first, const DataTable& second, double end,
                                      const TableColumns& late);

/// For a number, the difference and the relative one. For the rest, the cosine of the words or
/// categories and that of the pieces of words, each weighed by its rarity.
std::vector<std::string> likeness_titles(std::span<const ValueSpec> columns);

/// Rarity is counted among the rows before `end`.
void fill_likeness(std::span<const ValueSpec> columns, std::array<const DataTable*, 2> tables,
                   std::array<std::span<const Id>, 2> rows, double end, ColumnRange out,
                   const Context& context);

}  // namespace graphkeel

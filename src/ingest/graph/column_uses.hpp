// The first pass over attributes: how each column is to be read.
#pragma once

#include <vector>

#include "formats/table/numbers.hpp"
#include "graph/attributes.hpp"
#include "ingest/graph/attribute_cells.hpp"
#include "ingest/graph/attribute_columns.hpp"

namespace graphkeel {

struct ColumnUses {
  std::vector<ColumnUse> uses;  // a column each, like the next
  std::vector<ColumnProfile> profiles;
  std::vector<Id> nodes;  // all that the input names
  Index rows = 0;
  Names unknown;  // the columns with values that `old` lacks
};

/// By the options, the declared types and the values; or as the columns of `old` were read. Lists
/// and dates are noted in the reader's report, for new nodes.
ColumnUses find_column_uses(RowSource& table, AttributeCells& cells, NumberReader& numbers,
                            ReadContext& reader, const Attributes* old);

}  // namespace graphkeel

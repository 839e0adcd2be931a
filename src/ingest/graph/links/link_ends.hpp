// The ends of a link are two columns of one kind that share ids. A row number, a time, an amount or
// a handful of relation names is no end. Where that leaves a choice, the first two columns have it.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "formats/table/row_source.hpp"

namespace graphkeel {

struct LinkEnds {
  Index source = 0;
  Index target = 1;
  bool shown = false;                  ///< by their names or shared ids, not just by their places
  std::optional<Index> relation = {};  ///< names that stand between them, as in a triple
  std::string doubt = {};              ///< what speaks against them, if the evidence is mixed
};

/// Chooses among two or more `columns`, for a table that has no `source` and `target`.
LinkEnds find_link_ends(const RowSource& table, std::vector<Index> columns);

}  // namespace graphkeel

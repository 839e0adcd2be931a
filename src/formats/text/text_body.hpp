#pragma once

#include "core/context.hpp"
#include "formats/table/input.hpp"

namespace graphkeel {

/// Where the rows of a text are, and how they must look.
struct TextBody {
  SharedText text;
  Index first_line;
  bool of_links;
  bool all_quoted;  ///< then quotes mark no text
};

/// Parses them in parallel, and makes them the rows of `table`, which has its header, width,
/// separator and first rows. A row that is wrong ends the table's scans with an error.
void parse_rows(const TextBody& body, const Context& context, RowSource& table);

}  // namespace graphkeel

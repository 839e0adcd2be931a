// CSV, TSV and lists separated by blanks, as spreadsheets and graph tools write them.
#pragma once

#include <memory>
#include <string>

#include "io/formats/text/header.hpp"
#include "io/table/row_source.hpp"

namespace graphkeel {

/// Finds the separator, the titles and the header. `text` is UTF-8 without NUL.
RowSource delimited_sheet(const std::shared_ptr<const std::string>& text, const std::string& name,
                          const Expected& expected);

}  // namespace graphkeel

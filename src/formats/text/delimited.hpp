// CSV, TSV and lists separated by blanks, as spreadsheets and graph tools write them.
#pragma once

#include <memory>
#include <string>

#include "formats/table/row_source.hpp"
#include "formats/text/dialect.hpp"
#include "formats/text/header.hpp"

namespace graphkeel {

/// Finds the separator, the titles and the header. `text` is UTF-8 without NUL.
RowSource delimited_table(const std::shared_ptr<const std::string>& text, const std::string& name,
                          const Expected& expected);

/// The same, unless the text holds links as lists of neighbours, which also name lone nodes.
/// `separator` is 0 where it is to be found.
Input delimited_input(const std::shared_ptr<const std::string>& text, const std::string& name,
                      const Expected& expected, char separator = 0);

}  // namespace graphkeel

// CSV, TSV and lists separated by blanks, as spreadsheets and graph tools write them.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "formats/table/row_source.hpp"
#include "formats/text/dialect.hpp"
#include "formats/text/header.hpp"

namespace graphkeel {

/// Finds the separator, the titles and the header. `text` is UTF-8 without NUL.
RowSource delimited_table(const SharedText& text, const std::string& name,
                          const Expected& expected);

/// The same, unless the text holds links as lists of neighbours, which also name lone nodes.
/// `separator` is 0 where it is to be found.
Input delimited_input(const SharedText& text, const std::string& name, const Expected& expected,
                      char separator = 0);

/// Adjacency lists (`a b c d`) and Cytoscape's SIF (`a pp b c d`): a node and its neighbours a
/// line. Nothing unless `expected` names one of the two, or the lines have their shape.
std::optional<Input> neighbour_lists(const SharedText& text, const std::string& name,
                                     const DialectSample& dialect, const Expected& expected);

}  // namespace graphkeel
